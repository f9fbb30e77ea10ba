//go:build !purego

#include "textflag.h"

// func locateAVX2(places, starts, steps, pageBits *[chunkKeys]uint64, count int, hash, carry uint64, rows, reciprocal, width float64)
//
// carry is 2^32 % rows. So high*carry + low has the remainder of a location, and is below 2^50.
// A whole number below 2^52 is the low bits of the double that is 2^52 greater, which converts both ways.
TEXT ·locateAVX2(SB), NOSPLIT, $0-80
	MOVQ         places+0(FP), DI
	MOVQ         starts+8(FP), SI
	MOVQ         steps+16(FP), DX
	MOVQ         pageBits+24(FP), BX
	MOVQ         count+32(FP), CX
	MOVQ         hash+40(FP), AX
	VMOVQ        AX, X8
	VPBROADCASTQ X8, Y8
	MOVQ         carry+48(FP), AX
	VMOVQ        AX, X9
	VPBROADCASTQ X9, Y9
	VBROADCASTSD rows+56(FP), Y10
	VBROADCASTSD reciprocal+64(FP), Y11
	VBROADCASTSD width+72(FP), Y12
	MOVQ         $0x4330000000000000, AX // 2^52
	VMOVQ        AX, X13
	VPBROADCASTQ X13, Y13
	MOVQ         $0x3fe0000000000000, AX // a half
	VMOVQ        AX, X14
	VPBROADCASTQ X14, Y14
	XORQ         AX, AX

four:
	// The location, start + hash*step.
	VMOVDQU  (DX)(AX*8), Y0
	VPSRLQ   $32, Y0, Y1
	VPMULUDQ Y8, Y0, Y0
	VPMULUDQ Y8, Y1, Y1
	VPSLLQ   $32, Y1, Y1
	VPADDQ   (SI)(AX*8), Y0, Y0
	VPADDQ   Y1, Y0, Y0

	// high*carry + low, as a double.
	VPSRLQ   $32, Y0, Y1
	VPMULUDQ Y9, Y1, Y1
	VPBLENDD $0xaa, Y13, Y0, Y0
	VPADDQ   Y1, Y0, Y0
	VSUBPD   Y13, Y0, Y0

	// The remainder. With a half added, no quotient is so near a whole number that rounding moves it past one.
	VADDPD       Y14, Y0, Y1
	VMULPD       Y11, Y1, Y1
	VROUNDPD     $9, Y1, Y1
	VFNMADD231PD Y10, Y1, Y0

	// The place, pageBit + width*remainder.
	VFMADD213PD Y13, Y12, Y0
	VPSUBQ      Y13, Y0, Y0
	VPADDQ      (BX)(AX*8), Y0, Y0
	VMOVDQU     Y0, (DI)(AX*8)

	ADDQ $4, AX
	CMPQ AX, CX
	JLT  four
	VZEROUPPER
	RET

#define SET(place) \
	MOVQ place, AX;      \
	SHRQ $6, AX;         \
	MOVQ (DI)(AX*8), BX; \
	BTSQ place, BX;      \
	MOVQ BX, (DI)(AX*8)

// func setBitsByFour(data *byte, places *uint64, count int)
TEXT ·setBitsByFour(SB), NOSPLIT, $0-24
	MOVQ data+0(FP), DI
	MOVQ places+8(FP), SI
	MOVQ count+16(FP), CX

four:
	MOVQ (SI), R8
	MOVQ 8(SI), R9
	MOVQ 16(SI), R10
	MOVQ 24(SI), R11
	SET(R8)
	SET(R9)
	SET(R10)
	SET(R11)
	ADDQ $32, SI
	SUBQ $4, CX
	JGT  four
	RET
