//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define WINDOW SI
#define OUT DI
#define LAST_WINDOW R8
#define OUT_END R9
#define PAYLOAD R10 // the bits of a word that are no continuation bits
#define ENDS R11
#define START R12 // of the next value in the window

// func decodeVarintsBMI2(dst []types.Int128, src []byte) (count, size int)
TEXT ·decodeVarintsBMI2(SB), NOSPLIT, $0-64
	MOVQ dst_base+0(FP), OUT
	MOVQ dst_len+8(FP), OUT_END
	SHLQ $4, OUT_END
	ADDQ OUT, OUT_END
	MOVQ src_base+24(FP), WINDOW
	MOVQ src_len+32(FP), LAST_WINDOW
	LEAQ -(const_varintWindow+8)(WINDOW)(LAST_WINDOW*1), LAST_WINDOW
	MOVQ $0x7f7f7f7f7f7f7f7f, PAYLOAD
	XORL START, START

window:
	ADDQ      START, WINDOW
	XORL      START, START
	CMPQ      WINDOW, LAST_WINDOW
	JGT       stop
	VMOVDQU   (WINDOW), Y0
	VMOVDQU   32(WINDOW), Y1
	VPMOVMSKB Y0, AX
	VPMOVMSKB Y1, ENDS
	SHLQ      $32, ENDS
	ORQ       AX, ENDS
	XORQ      $-1, ENDS
	JZ        stop

	// CX is the value's size in bytes, less one.
value:
	TZCNTQ ENDS, BX
	MOVL   BX, CX
	SUBL   START, CX
	CMPL   CX, $8
	JCC    stop
	CMPQ   OUT, OUT_END
	JEQ    stop
	LEAL   8(CX*8), CX
	BZHIQ  CX, (WINDOW)(START*1), AX
	PEXTQ  PAYLOAD, AX, AX
	SHRQ   $1, AX
	SBBQ   DX, DX
	XORQ   DX, AX
	MOVQ   DX, (OUT)
	MOVQ   AX, 8(OUT)
	ADDQ   $16, OUT
	LEAL   1(BX), START
	BLSRQ  ENDS, ENDS
	JNZ    value
	JMP    window

stop:
	VZEROUPPER
	SUBQ dst_base+0(FP), OUT
	SHRQ $4, OUT
	MOVQ OUT, count+48(FP)
	ADDQ START, WINDOW
	SUBQ src_base+24(FP), WINDOW
	MOVQ WINDOW, size+56(FP)
	RET
