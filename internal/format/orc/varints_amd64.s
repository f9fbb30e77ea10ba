//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The first pass puts the bytes of each varint into a word, in the upper half of dst. The second turns words into values,
// which never reach the words that are still to come. PEXT would do in one pass, but takes older AMD processors hundreds of cycles.

#define WINDOW SI
#define NEXT_WORD DI // the next to write
#define LAST_WINDOW R8
#define DST_END R9
#define FIRST_WORD R10
#define ENDS R11
#define START R12 // of the next value in the window

#define BROADCAST(value, x, y) \
	MOVQ         $value, AX; \
	VMOVQ        AX, x;      \
	VPBROADCASTQ x, y

// JOIN turns the words in v into values, and sets sign to their high halves.
#define JOIN(v, sign, payload, bytePairs, shortPairs, one, zero) \
	VPAND      payload, v, v;       \
	VPMADDUBSW v, bytePairs, v;     \
	VPMADDWD   shortPairs, v, v;    \
	VPBLENDD   $0x55, zero, v, sign; \
	VPXOR      sign, v, v;          \
	VPSRLQ     $4, sign, sign;      \
	VPOR       sign, v, v;          \
	VPAND      one, v, sign;        \
	VPSUBQ     sign, zero, sign;    \
	VPSRLQ     $1, v, v;            \
	VPXOR      sign, v, v

// func decodeVarintsAVX2(dst []types.Int128, src []byte) (count, size int)
TEXT ·decodeVarintsAVX2(SB), NOSPLIT, $0-64
	MOVQ dst_base+0(FP), AX
	MOVQ dst_len+8(FP), BX
	LEAQ (AX)(BX*8), FIRST_WORD
	LEAQ (FIRST_WORD)(BX*8), DST_END
	MOVQ FIRST_WORD, NEXT_WORD
	MOVQ src_base+24(FP), WINDOW
	MOVQ src_len+32(FP), LAST_WINDOW
	LEAQ -(const_varintWindow+8)(WINDOW)(LAST_WINDOW*1), LAST_WINDOW
	XORL START, START

window:
	ADDQ      START, WINDOW
	XORL      START, START
	CMPQ      WINDOW, LAST_WINDOW
	JGT       gathered
	VMOVDQU   (WINDOW), Y0
	VMOVDQU   32(WINDOW), Y1
	VPMOVMSKB Y0, AX
	VPMOVMSKB Y1, ENDS
	SHLQ      $32, ENDS
	ORQ       AX, ENDS
	XORQ      $-1, ENDS
	JZ        gathered

	// CX is the value's size in bytes, less one.
value:
	TZCNTQ ENDS, BX
	MOVL   BX, CX
	SUBL   START, CX
	CMPL   CX, $8
	JCC    gathered
	CMPQ   NEXT_WORD, DST_END
	JEQ    gathered
	LEAL   8(CX*8), CX
	BZHIQ  CX, (WINDOW)(START*1), AX
	MOVQ   AX, (NEXT_WORD)
	ADDQ   $8, NEXT_WORD
	LEAL   1(BX), START
	BLSRQ  ENDS, ENDS
	JNZ    value
	JMP    window

gathered:
	ADDQ START, WINDOW
	SUBQ src_base+24(FP), WINDOW
	MOVQ WINDOW, size+56(FP)
	MOVQ NEXT_WORD, CX
	SUBQ FIRST_WORD, CX
	SHRQ $3, CX
	MOVQ CX, count+48(FP)

	BROADCAST(0x7f7f7f7f7f7f7f7f, X8, Y8)
	BROADCAST(0x8001800180018001, X9, Y9)   // 1 and 1<<7
	BROADCAST(0x4000000140000001, X10, Y10) // 1 and 1<<14
	BROADCAST(1, X11, Y11)
	VPXOR Y12, Y12, Y12
	MOVQ  FIRST_WORD, SI
	MOVQ  dst_base+0(FP), DI

four:
	CMPQ        CX, $4
	JLT         one
	VPERMQ      $0xd8, (SI), Y0
	JOIN(Y0, Y1, Y8, Y9, Y10, Y11, Y12)
	VPUNPCKLQDQ Y0, Y1, Y2
	VPUNPCKHQDQ Y0, Y1, Y3
	VMOVDQU     Y2, (DI)
	VMOVDQU     Y3, 32(DI)
	ADDQ        $32, SI
	ADDQ        $64, DI
	SUBQ        $4, CX
	JMP         four

one:
	DECQ        CX
	JS          done
	VMOVQ       (SI), X0
	JOIN(X0, X1, X8, X9, X10, X11, X12)
	VPUNPCKLQDQ X0, X1, X2
	VMOVDQU     X2, (DI)
	ADDQ        $8, SI
	ADDQ        $16, DI
	JMP         one

done:
	VZEROUPPER
	RET
