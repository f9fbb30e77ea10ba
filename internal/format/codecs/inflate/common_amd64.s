//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define D BP
#define IN SI   // the first byte of which UNREAD counts no bit
#define OUT DI
#define BITS R8
#define UNREAD DX // of BITS, in its lowest byte
#define SYMBOL_MASK R9
#define DISTANCE_MASK R10
#define IN_END R11
#define OUT_END R12
#define ENTRY AX

// REFILL counts at least 56 bits. All 64 are right, so a look-up may go past those.
#define REFILL \
	SHLXQ   UNREAD, (IN), CX; \
	ORQ     CX, BITS;         \
	MOVBLZX UNREAD, CX;       \
	XORL    $63, CX;          \
	SHRL    $3, CX;           \
	ADDQ    CX, IN;           \
	ORL     $56, UNREAD

#define LOOK_UP \
	MOVL BITS, ENTRY;        \
	ANDL SYMBOL_MASK, ENTRY; \
	MOVL (Decoder_symbols+code_table)(D)(ENTRY*4), ENTRY

#define LITERAL(otherwise) \
	TESTL $const_isLiteral, ENTRY; \
	JZ    otherwise;               \
	SHRXQ ENTRY, BITS, BITS;       \
	SUBL  ENTRY, UNREAD;           \
	SHRL  $16, ENTRY;              \
	MOVB  ENTRY, (OUT);            \
	INCQ  OUT;                     \
	LOOK_UP

// VALUE leaves the value in bits, which start with the entry's code.
#define VALUE(entry, bits, spare) \
	BZHIQ entry, bits, bits; \
	RORXL $8, entry, spare;  \
	ANDL  $15, spare;        \
	SHRXL spare, bits, bits; \
	MOVL  entry, spare;      \
	SHRL  $16, spare;        \
	ADDL  spare, bits

// func decodeCommonAVX2(d *Decoder, end int)
TEXT ·decodeCommonAVX2(SB), NOSPLIT, $8-16
	MOVQ d+0(FP), D
	MOVQ Decoder_dst(D), OUT
	MOVQ end+8(FP), OUT_END
	ADDQ OUT, OUT_END
	ADDQ Decoder_size(D), OUT
	MOVQ Decoder_src(D), IN
	MOVQ (Decoder_src+8)(D), IN_END
	LEAQ -const_inputMargin(IN)(IN_END*1), IN_END
	MOVQ (Decoder_symbols+code_mask)(D), SYMBOL_MASK
	MOVQ (Decoder_distances+code_mask)(D), DISTANCE_MASK

	MOVQ    Decoder_position(D), CX
	MOVQ    CX, BX
	SHRQ    $3, BX
	ADDQ    BX, IN
	ANDL    $7, CX
	MOVBLZX (IN), BITS
	SHRXQ   CX, BITS, BITS
	INCQ    IN
	MOVL    $8, UNREAD
	SUBL    CX, UNREAD
	REFILL
	LOOK_UP

	// A turn takes at most 48 bits, which leaves enough for the look-up that the next one starts with.
turn:
	CMPQ OUT, OUT_END
	JCC  stop
	CMPQ IN, IN_END
	JCC  stop
	REFILL
	LITERAL(match)
	LITERAL(refillAndMatch)
	LITERAL(refillAndMatch)
	JMP  turn

refillAndMatch:
	REFILL

	// R13 gets the length, BX the second entry, and R14 the distance. Nothing is taken until they are known to be good.
match:
	SHRXQ ENTRY, BITS, R15
	MOVL  R15, BX
	ANDL  DISTANCE_MASK, BX
	MOVL  (Decoder_distances+code_table)(D)(BX*4), BX
	MOVQ  BITS, R13
	VALUE(ENTRY, R13, CX)
	MOVQ  R15, R14
	VALUE(BX, R14, CX)
	MOVL  ENTRY, CX
	ANDL  BX, CX
	TESTL $const_isMatch, CX
	JZ    stop
	MOVQ  OUT, CX
	SUBQ  R14, CX
	CMPQ  CX, Decoder_dst(D)
	JLT   stop
	SHRXQ BX, R15, BITS
	SUBL  ENTRY, UNREAD
	SUBL  BX, UNREAD
	LOOK_UP

	// The match goes from CX to BX.
	MOVQ    OUT, BX
	ADDQ    R13, OUT
	VMOVDQU (CX), Y0
	VMOVDQU Y0, (BX)
	CMPL    R13, R14
	JHI     overlap
	CMPL    R13, $const_copySize
	JLS     turn

more:
	ADDQ    $const_copySize, BX
	ADDQ    $const_copySize, CX
	CMPQ    BX, OUT
	JCC     turn
	VMOVDQU (CX), Y0
	VMOVDQU Y0, (BX)
	JMP     more

	// A match that is longer than its distance repeats itself. Each copy doubles what there is to copy from.
overlap:
	CMPL    R14, $const_copySize
	JCC     more
	ADDQ    R14, BX
	ADDL    R14, R14
	CMPQ    BX, OUT
	JCC     turn
	VMOVDQU (CX), Y0
	VMOVDQU Y0, (BX)
	JMP     overlap

stop:
	VZEROUPPER
	SUBQ    Decoder_dst(D), OUT
	MOVQ    OUT, Decoder_size(D)
	SUBQ    Decoder_src(D), IN
	SHLQ    $3, IN
	MOVBLZX UNREAD, CX
	SUBQ    CX, IN
	MOVQ    IN, Decoder_position(D)
	RET
