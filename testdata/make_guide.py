"""Writes guide/, the lake of docs/guide.md. Needs pyorc and pyarrow; README.md describes the result."""

import random
from decimal import Decimal

import pyarrow
from make_fixtures import HERE, SEED, write
from pyarrow import parquet
from pyorc import CompressionKind

FIRST_NAMES = ["Ada", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus", "Hana", "Ivo", "Jun"]
LAST_NAMES = ["Adler", "Brook", "Costa", "Diaz", "Egan", "Frost", "Gray", "Holm", "Ito", "Jones"]
CITIES = ["Bergen", "Cork", "Graz", "Leeds", "Lyon", "Porto", "Turin"]
PAGES = ["/", "/cart", "/checkout", "/help", "/search"]

# The person whom the guide looks for has two accounts, whose addresses differ in letter case.
ACCOUNTS = {
    4711: ("Ada Marsh", "ada.marsh@example.com", "Leeds"),
    5230: ("A. Marsh", "Ada.Marsh@Example.com", "Cork"),
}
ORDERS = {
    "2024-05-01": (4711, Decimal("19.90")),
    "2024-05-03": (5230, Decimal("120.00")),
    "2024-05-04": (4711, Decimal("42.50")),
}
LOG_LINES = {
    412: "POST /login user=ada.marsh@example.com status=200",
    1377: "mail to <ADA.MARSH@EXAMPLE.COM> bounced",
}
IDS = range(4000, 6000)


def write_customers(rng: random.Random) -> None:
    rows = []
    for number in rng.sample(IDS, len(IDS)):
        first, last = rng.choice(FIRST_NAMES), rng.choice(LAST_NAMES)
        account = (f"{first} {last}", f"{first}.{last}{number}@example.com".lower(), rng.choice(CITIES))
        rows.append((number, *ACCOUNTS.get(number, account)))
    schema = "struct<id:bigint,name:string,email:string,city:string>"
    for part in range(4):
        path = f"guide/lake/shop.db/customers/part-{part}.orc"
        write(path, schema, rows[part::4], 100, compression=CompressionKind.ZSTD, block=1024)


def write_orders(rng: random.Random, folder: str, day_of_may: int) -> None:
    day = f"2024-05-{day_of_may:02}"
    others = [number for number in IDS if number not in ACCOUNTS]
    orders = [(rng.choice(others), Decimal(rng.randrange(100, 20000)).scaleb(-2)) for _ in range(400)]
    if day in ORDERS:
        orders[rng.randrange(len(orders))] = ORDERS[day]
    table = pyarrow.table(
        {
            "order_id": [day_of_may * 1000 + n for n in range(len(orders))],
            "customer_id": [customer for customer, _ in orders],
            "total": pyarrow.array([total for _, total in orders], pyarrow.decimal128(9, 2)),
        }
    )
    target = HERE / "guide" / folder / f"day={day}" / "part-0.parquet"
    target.parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(table, target, row_group_size=100, compression="zstd", use_dictionary=False)


def write_logs(rng: random.Random) -> None:
    rows = []
    for line in range(2000):
        request = f"GET {rng.choice(PAGES)} session={rng.getrandbits(32):08x} status=200"
        rows.append((line, LOG_LINES.get(line, request)))
    schema = "struct<line:int,message:string>"
    write("guide/lake/shop.db/logs/part-0.orc", schema, rows, 200, compression=CompressionKind.ZSTD, block=1024)


def main() -> None:
    rng = random.Random(SEED)
    write_customers(rng)
    for day_of_may in (1, 2, 3):
        write_orders(rng, "lake/shop.db/orders", day_of_may)
    write_orders(rng, "incoming", 4)
    write_logs(rng)


if __name__ == "__main__":
    main()
