//go:build !purego

#include "textflag.h"

// func changeCaseAVX2(dst, text *byte, n int, first byte, stops uint32) int
TEXT ·changeCaseAVX2(SB), NOSPLIT, $0-40
	MOVQ    dst+0(FP), DI
	MOVQ    text+8(FP), SI
	MOVQ    n+16(FP), CX
	MOVBLZX first+24(FP), BX
	MOVL    stops+28(FP), R8

	// Adding Y0 makes the letters the 26 least signed bytes, which are those below Y1.
	MOVL         $0x80, AX
	SUBL         BX, AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
	MOVL         $(0x80+26), AX
	VMOVD        AX, X1
	VPBROADCASTB X1, Y1
	MOVL         $0x20, AX
	VMOVD        AX, X2
	VPBROADCASTB X2, Y2
	XORQ         AX, AX

loop:
	VMOVDQU   (SI)(AX*1), Y3
	VPMOVMSKB Y3, DX
	TESTL     R8, DX
	JNZ       done
	VPADDB    Y0, Y3, Y4
	VPCMPGTB  Y4, Y1, Y4
	VPAND     Y2, Y4, Y4
	VPXOR     Y4, Y3, Y3
	VMOVDQU   Y3, (DI)(AX*1)
	ADDQ      $32, AX
	CMPQ      AX, CX
	JB        loop

done:
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET
