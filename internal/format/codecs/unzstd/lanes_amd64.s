//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The frame has each lane's position and limit, less peekBits, and then the end of the output.
// A lane's register has that position between rounds, and its next bits during one.
#define POSITION(lane) (8*lane)(SP)
#define LIMIT(lane) (64+8*lane)(SP)
#define LAST 128(SP)

#define ENTER(lane, bits, symbols) \
	MOVQ (lanes_positions+8*lane)(BX), bits; \
	SUBQ $const_peekBits, bits;              \
	MOVQ (lanes_limits+8*lane)(BX), AX;      \
	SUBQ $const_peekBits, AX;                \
	MOVQ AX, LIMIT(lane)

#define LEAVE(lane, bits, symbols) \
	ADDQ $const_peekBits, bits; \
	MOVQ bits, (lanes_positions+8*lane)(BX)

#define CHECK(lane, bits, symbols) \
	CMPQ bits, LIMIT(lane); \
	JLT  done

// A round's symbols are gathered in a vector register, because stores to eight cache lines in turn are slow.
#define SYMBOL(bits, symbols, at) \
	VPINSRB $at, 1(DX)(AX*2), symbols, symbols; \
	MOVBLZX (DX)(AX*2), AX;                     \
	SHLXQ   AX, bits, bits

// FIRST sets the lowest bit, whose place after the round tells how many bits that has used.
#define FIRST(lane, bits, symbols) \
	MOVQ  bits, POSITION(lane);   \
	ANDNQ CX, bits, BX;           \
	SHRQ  $3, bits;               \
	SHLXQ BX, (SI)(bits*1), bits; \
	SHRXQ BP, bits, AX;           \
	ORQ   $1, bits;               \
	SYMBOL(bits, symbols, 0)

#define SECOND(lane, bits, symbols) SHRXQ BP, bits, AX; SYMBOL(bits, symbols, 1)
#define THIRD(lane, bits, symbols) SHRXQ BP, bits, AX; SYMBOL(bits, symbols, 2)
#define FOURTH(lane, bits, symbols) SHRXQ BP, bits, AX; SYMBOL(bits, symbols, 3)

#define FIFTH(lane, bits, symbols) \
	SHRXQ  BP, bits, AX;                       \
	SYMBOL(bits, symbols, 4);                  \
	VMOVQ  symbols, (const_laneRoom*lane)(DI); \
	TZCNTQ bits, AX;                           \
	MOVQ   POSITION(lane), bits;               \
	SUBQ   AX, bits

#define EACH(step) \
	step(0, R8, X0); step(1, R9, X1); step(2, R10, X2); step(3, R11, X3); \
	step(4, R12, X4); step(5, R13, X5); step(6, R14, X6); step(7, R15, X7)

// func runRoundsAVX2(l *lanes, src *byte, code *huffmanCode, done int) int
TEXT ·runRoundsAVX2(SB), NOSPLIT, $136-40
	MOVQ l+0(FP), BX
	MOVQ src+8(FP), SI
	MOVQ code+16(FP), DX
	MOVQ done+24(FP), DI
	EACH(ENTER)
	LEAQ lanes_symbols(BX)(DI*1), DI
	LEAQ (lanes_symbols+const_lastRound)(BX), AX
	MOVQ AX, LAST
	MOVQ $7, CX
	MOVQ $64, BP
	SUBQ huffmanCode_longest(DX), BP
	ADDQ $huffmanCode_entries, DX

round:
	CMPQ DI, LAST
	JHI  done
	EACH(CHECK)
	EACH(FIRST)
	EACH(SECOND)
	EACH(THIRD)
	EACH(FOURTH)
	EACH(FIFTH)
	ADDQ $const_roundSymbols, DI
	JMP  round

done:
	MOVQ l+0(FP), BX
	EACH(LEAVE)
	SUBQ BX, DI
	SUBQ $lanes_symbols, DI
	MOVQ DI, ret+32(FP)
	RET
