"""Transactions and write IDs, by the rules of Hive 3's TxnHandler. The methods have the names of Thrift's calls."""

import enum
from collections import defaultdict
from typing import Any

from hive_metastore import ttypes


class State(enum.Enum):
    OPEN = enum.auto()
    ABORTED = enum.auto()
    COMMITTED = enum.auto()


class Transactions:
    def __init__(self) -> None:
        self.states: dict[int, State] = {}
        # For each schema.table, the transactions that took the write IDs 1, 2 and so on.
        self.writers: dict[str, list[int]] = defaultdict(list)

    def open_txns(self, request: Any) -> Any:
        first = len(self.states) + 1
        opened = list(range(first, first + request.num_txns))
        self.states.update(dict.fromkeys(opened, State.OPEN))
        return ttypes.OpenTxnsResponse(opened)

    def commit_txn(self, request: Any) -> None:
        self.states[request.txnid] = State.COMMITTED

    def abort_txn(self, request: Any) -> None:
        self.states[request.txnid] = State.ABORTED

    def allocate_table_write_ids(self, request: Any) -> Any:
        writers = self.writers[f"{request.dbName}.{request.tableName}".lower()]
        writers += [txn for txn in sorted(request.txnIds) if txn not in writers]
        pairs = [ttypes.TxnToWriteId(txn, writers.index(txn) + 1) for txn in request.txnIds]
        return ttypes.AllocateTableWriteIdsResponse(pairs)

    def get_open_txns(self) -> Any:
        invalid = self._uncommitted()
        return ttypes.GetOpenTxnsResponse(len(self.states), list(invalid), _first_open(invalid), _aborted_bits(invalid))

    def get_valid_write_ids(self, request: Any) -> Any:
        """The caller's list of transactions decides, even if they have ended since."""
        if request.validTxnList is None:
            watermark, invalid = len(self.states), self._uncommitted()
        else:
            watermark, invalid = _parse_valid_txn_list(request.validTxnList)
        tables = [self._valid_write_ids(name, watermark, invalid) for name in request.fullTableNames]
        return ttypes.GetValidWriteIdsResponse(tables)

    def _uncommitted(self) -> dict[int, State]:
        return {txn: state for txn, state in self.states.items() if state != State.COMMITTED}

    def _valid_write_ids(self, table: str, txn_watermark: int, invalid_txns: dict[int, State]) -> Any:
        writes = dict(enumerate(self.writers[table], start=1))
        watermark = max((write for write, txn in writes.items() if txn <= txn_watermark), default=len(writes))
        invalid = {
            write: invalid_txns.get(txn, State.OPEN)
            for write, txn in writes.items()
            if write <= watermark and (txn > txn_watermark or txn in invalid_txns)
        }
        return ttypes.TableValidWriteIds(table, watermark, list(invalid), _first_open(invalid), _aborted_bits(invalid))


def _parse_valid_txn_list(text: str) -> tuple[int, dict[int, State]]:
    """Read watermark:lowest open:open,…:aborted,…. To Hive, an empty text says that all have committed."""
    if not text:
        return 2**63 - 1, {}
    watermark, _lowest_open, *lists = text.split(":")
    by_state = zip((State.OPEN, State.ABORTED), lists, strict=False)
    return int(watermark), {int(txn): state for state, txns in by_state for txn in txns.split(",") if txn}


def _first_open(invalid: dict[int, State]) -> int | None:
    return min((number for number, state in invalid.items() if state == State.OPEN), default=None)


def _aborted_bits(invalid: dict[int, State]) -> bytes:
    """The places of the aborted ones, as Java's BitSet writes them: lowest bit first, and no zeros at the end."""
    bits = sum(1 << place for place, state in enumerate(invalid.values()) if state == State.ABORTED)
    return bits.to_bytes((bits.bit_length() + 7) // 8, "little")
