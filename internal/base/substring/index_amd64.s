//go:build !purego

#include "textflag.h"

// func skipAVX2(text *byte, n int, needle *byte, middle, last int) int
TEXT ·skipAVX2(SB), NOSPLIT, $0-48
	MOVQ text+0(FP), SI
	MOVQ n+8(FP), CX
	MOVQ needle+16(FP), DI
	MOVQ middle+24(FP), R8
	MOVQ last+32(FP), R9
	VPBROADCASTB (DI), Y0
	VPBROADCASTB (DI)(R8*1), Y1
	VPBROADCASTB (DI)(R9*1), Y2
	ADDQ SI, R8
	ADDQ SI, R9
	XORQ AX, AX

loop:
	VPCMPEQB  (SI)(AX*1), Y0, Y3
	VPCMPEQB  (R8)(AX*1), Y1, Y4
	VPCMPEQB  (R9)(AX*1), Y2, Y5
	VPAND     Y3, Y4, Y3
	VPAND     Y3, Y5, Y3
	VPMOVMSKB Y3, DX
	TESTL     DX, DX
	JNZ       found
	ADDQ      $32, AX
	CMPQ      AX, CX
	JB        loop
	JMP       done

found:
	BSFL DX, DX
	ADDQ DX, AX

done:
	VZEROUPPER
	MOVQ AX, ret+40(FP)
	RET
