//go:build !purego

#include "textflag.h"

// FOUR unpacks the pairs at two offsets. With signBits 0, its zigzag steps change nothing.
#define FOUR(first, second, shuffle, shift, out) \
	VMOVDQU     (SI)(first*1), X0;          \
	VINSERTI128 $1, (SI)(second*1), Y0, Y0; \
	VPSHUFB     shuffle, Y0, Y0;            \
	VPSLLVQ     shift, Y0, Y0;              \
	VPSRLVQ     Y6, Y0, Y0;                 \
	VPAND       Y7, Y0, Y1;                 \
	VPSUBQ      Y1, Y8, Y1;                 \
	VPSRLVQ     Y7, Y0, Y0;                 \
	VPXOR       Y1, Y0, Y0;                 \
	VMOVDQU     Y0, out(DI)

// func unpackAVX2(dst *int64, src *byte, eights, width int, plan *unpackPlan, signBits uint64)
TEXT ·unpackAVX2(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ eights+16(FP), CX
	MOVQ width+24(FP), DX
	MOVQ plan+32(FP), AX

	MOVQ    0(AX), R8
	MOVQ    8(AX), R9
	MOVQ    16(AX), R10
	MOVQ    24(AX), R11
	VMOVDQU 32(AX), Y2
	VMOVDQU 64(AX), Y3
	VMOVDQU 96(AX), Y4
	VMOVDQU 128(AX), Y5

	MOVQ         $64, BX
	SUBQ         DX, BX
	VMOVQ        BX, X6
	VPBROADCASTQ X6, Y6
	MOVQ         signBits+40(FP), BX
	VMOVQ        BX, X7
	VPBROADCASTQ X7, Y7
	VPXOR        Y8, Y8, Y8

loop:
	FOUR(R8, R9, Y2, Y4, 0)
	FOUR(R10, R11, Y3, Y5, 32)
	ADDQ DX, SI
	ADDQ $64, DI
	DECQ CX
	JNZ  loop

	VZEROUPPER
	RET
