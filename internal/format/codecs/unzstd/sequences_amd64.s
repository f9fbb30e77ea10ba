//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define S BP
#define OUT DI
#define LITERAL SI
#define SOURCE R8  // the address of the eight bytes that end with the next bits
#define UNREAD DX // of their bits, 56 to 63
#define LL R9     // the three states
#define OF R10
#define ML R11
#define DISTANCE R12 // the latest
#define LITERALS R13
#define LENGTH R14

#define STREAM 0(SP)
#define OUT_START 8(SP)
#define OUT_END 16(SP)
#define LITERAL_END 24(SP)
#define RECENT1 32(SP)
#define RECENT2 40(SP)
#define LEFT 48(SP)

// CELL is a byte of a state.
#define CELL(part, number, at) (sequences_tables+table__size*part+at)(S)(number*8)

// NEXT_STATE and VALUE take their bits from the bottom of AX.
#define NEXT_STATE(part, number) \
	MOVBLZX CELL(part, number, 0), BX;     \
	MOVWLZX CELL(part, number, 2), number; \
	BZHIL   BX, AX, CX;                    \
	SHRXQ   BX, AX, AX;                    \
	ADDL    CX, number

#define VALUE(high) \
	BZHIL high, AX, CX; \
	SHRXQ high, AX, AX; \
	SHRL  $8, high;     \
	ADDL  CX, high

// func executeAVX2(s *sequences, out *byte, size, end int, literals *byte, decoded int, next *sequence) int
TEXT ·executeAVX2(SB), NOSPLIT, $56-64
	MOVQ s+0(FP), S
	MOVQ out+8(FP), OUT
	MOVQ OUT, OUT_START
	MOVQ end+24(FP), AX
	ADDQ OUT, AX
	MOVQ AX, OUT_END
	ADDQ size+16(FP), OUT
	MOVQ literals+32(FP), LITERAL
	MOVQ decoded+40(FP), AX
	ADDQ LITERAL, AX
	MOVQ AX, LITERAL_END
	ADDQ sequences_literal(S), LITERAL
	MOVQ (sequences_in+bitReader_stream)(S), AX
	MOVQ AX, STREAM
	MOVQ (sequences_in+bitReader_position)(S), SOURCE
	MOVL SOURCE, UNREAD
	ANDL $7, UNREAD
	ORL  $56, UNREAD
	SARQ $3, SOURCE
	LEAQ -7(AX)(SOURCE*1), SOURCE
	MOVQ (sequences_states+8*const_literalLength)(S), LL
	MOVQ (sequences_states+8*const_offset)(S), OF
	MOVQ (sequences_states+8*const_matchLength)(S), ML
	MOVQ sequences_recent(S), DISTANCE
	MOVQ (sequences_recent+8)(S), AX
	MOVQ AX, RECENT1
	MOVQ (sequences_recent+16)(S), AX
	MOVQ AX, RECENT2
	MOVQ sequences_left(S), AX
	MOVQ AX, LEFT

decode:
	DECQ  LEFT
	JZ    undecoded
	CMPQ  SOURCE, STREAM
	JCS   undecoded
	MOVL  UNREAD, CX
	SUBB  CELL(const_offset, OF, 1), CX
	SUBB  CELL(const_matchLength, ML, 1), CX
	SUBB  CELL(const_literalLength, LL, 1), CX
	JS    undecoded
	SHRXQ CX, (SOURCE), AX
	MOVL  CX, UNREAD
	ORL   $56, UNREAD
	SHRL  $3, CX
	LEAQ  -7(SOURCE)(CX*1), SOURCE

	MOVL    CELL(const_literalLength, LL, 4), LITERALS
	MOVL    CELL(const_matchLength, ML, 4), LENGTH
	MOVBLZX CELL(const_offset, OF, 4), R15
	NEXT_STATE(const_offset, OF)
	NEXT_STATE(const_matchLength, ML)
	NEXT_STATE(const_literalLength, LL)
	VALUE(LITERALS)
	VALUE(LENGTH)
	BZHIL   R15, AX, AX
	BTSL    R15, AX

	// The distance needs no branch. CX is 1 to 3 for a recent one, and more if it is new.
	CMPL    LITERALS, $1
	MOVL    AX, CX
	ADCQ    $0, CX
	LEAQ    -1(DISTANCE), BX
	SUBQ    $3, AX
	CMOVQLS BX, AX
	MOVQ    RECENT1, BX
	MOVQ    RECENT2, R15
	CMPQ    CX, $3
	CMOVQEQ R15, AX
	CMPQ    CX, $2
	CMOVQEQ BX, AX
	CMOVQHI BX, R15
	CMOVQCC DISTANCE, BX
	CMOVQCC AX, DISTANCE
	MOVQ    BX, RECENT1
	MOVQ    R15, RECENT2

	// The match goes from BX to R15, and ends at CX. The literals end at AX.
	LEAQ (OUT)(LITERALS*1), R15
	LEAQ (R15)(LENGTH*1), CX
	CMPQ CX, OUT_END
	JHI  unexecuted
	LEAQ (LITERAL)(LITERALS*1), AX
	CMPQ AX, LITERAL_END
	JHI  unexecuted
	MOVQ R15, BX
	SUBQ DISTANCE, BX
	CMPQ BX, OUT_START
	JLT  unexecuted

	VMOVDQU (LITERAL), Y0
	VMOVDQU Y0, (OUT)
	CMPQ    LITERALS, $const_copySize
	JHI     moreLiterals

match:
	VMOVDQU (BX), Y0
	VMOVDQU Y0, (R15)
	CMPQ    LENGTH, DISTANCE
	JHI     overlap
	MOVQ    AX, LITERAL
	MOVQ    CX, OUT
	CMPQ    LENGTH, $const_copySize
	JLS     decode

moreMatch:
	ADDQ    $const_copySize, R15
	ADDQ    $const_copySize, BX
	CMPQ    R15, OUT
	JCC     decode
	VMOVDQU (BX), Y0
	VMOVDQU Y0, (R15)
	JMP     moreMatch

	// A match that is longer than its distance repeats itself. Each copy doubles what there is to copy from.
overlap:
	TESTQ DISTANCE, DISTANCE
	JZ    unexecuted
	MOVQ  AX, LITERAL
	MOVQ  CX, OUT
	MOVQ  DISTANCE, AX

double:
	CMPQ    AX, $const_copySize
	JCC     moreMatch
	ADDQ    AX, R15
	ADDQ    AX, AX
	CMPQ    R15, OUT
	JCC     decode
	VMOVDQU (BX), Y0
	VMOVDQU Y0, (R15)
	JMP     double

moreLiterals:
	MOVQ $const_copySize, CX

literalLoop:
	VMOVDQU (LITERAL)(CX*1), Y0
	VMOVDQU Y0, (OUT)(CX*1)
	ADDQ    $const_copySize, CX
	CMPQ    CX, LITERALS
	JCS     literalLoop
	LEAQ    (R15)(LENGTH*1), CX
	JMP     match

undecoded:
	INCQ LEFT
	JMP  stop

unexecuted:
	MOVQ next+48(FP), AX
	MOVQ LITERALS, sequence_literals(AX)
	MOVQ LENGTH, sequence_length(AX)
	MOVQ DISTANCE, sequence_distance(AX)

stop:
	VZEROUPPER
	MOVQ LEFT, AX
	MOVQ AX, sequences_left(S)
	SUBQ STREAM, SOURCE
	LEAQ (UNREAD)(SOURCE*8), AX
	MOVQ AX, (sequences_in+bitReader_position)(S)
	MOVQ LL, (sequences_states+8*const_literalLength)(S)
	MOVQ OF, (sequences_states+8*const_offset)(S)
	MOVQ ML, (sequences_states+8*const_matchLength)(S)
	MOVQ DISTANCE, sequences_recent(S)
	MOVQ RECENT1, AX
	MOVQ AX, (sequences_recent+8)(S)
	MOVQ RECENT2, AX
	MOVQ AX, (sequences_recent+16)(S)
	SUBQ literals+32(FP), LITERAL
	MOVQ LITERAL, sequences_literal(S)
	SUBQ OUT_START, OUT
	MOVQ OUT, ret+56(FP)
	RET
