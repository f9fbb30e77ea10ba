//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define BROADCAST(value, register) \
	MOVQ         value, AX; \
	VPBROADCASTQ AX, register

// func locateAVX512(places, starts, steps, pageBits *[chunkKeys]uint64, count int, hash, carry uint64, rows, reciprocal, width float64)
//
// It takes the steps of locateAVX2, with instructions of its own to multiply and to convert.
TEXT ·locateAVX512(SB), NOSPLIT, $0-80
	MOVQ         places+0(FP), DI
	MOVQ         starts+8(FP), SI
	MOVQ         steps+16(FP), DX
	MOVQ         pageBits+24(FP), BX
	MOVQ         count+32(FP), CX
	VPBROADCASTQ hash+40(FP), Z8
	VPBROADCASTQ carry+48(FP), Z9
	VBROADCASTSD rows+56(FP), Z10
	VBROADCASTSD reciprocal+64(FP), Z11
	VBROADCASTSD width+72(FP), Z12
	BROADCAST($0xffffffff, Z13)
	BROADCAST($0x3fe0000000000000, Z14) // a half
	XORQ         AX, AX

eight:
	VPMULLQ    (DX)(AX*8), Z8, Z0
	VPADDQ     (SI)(AX*8), Z0, Z0
	VPSRLQ     $32, Z0, Z1
	VPMULUDQ   Z9, Z1, Z1
	VPANDQ     Z13, Z0, Z0
	VPADDQ     Z1, Z0, Z0
	VCVTUQQ2PD Z0, Z0

	VADDPD       Z14, Z0, Z1
	VMULPD       Z11, Z1, Z1
	VRNDSCALEPD  $9, Z1, Z1
	VFNMADD231PD Z10, Z1, Z0

	VMULPD     Z12, Z0, Z0
	VCVTPD2UQQ Z0, Z0
	VPADDQ     (BX)(AX*8), Z0, Z0
	VMOVDQU64  Z0, (DI)(AX*8)

	ADDQ $8, AX
	CMPQ AX, CX
	JLT  eight
	VZEROUPPER
	RET

#define FOLD(x, shift) \
	VPSRLQ $shift, x, Z7; \
	VPXORQ Z7, x, x

// MIX is murmurMix.
#define MIX(x) \
	FOLD(x, 33);       \
	VPMULLQ Z18, x, x; \
	FOLD(x, 33);       \
	VPMULLQ Z19, x, x; \
	FOLD(x, 33)

// func hashValuesAVX512(c *keyChunk, keys *[chunkKeys]Key)
//
// It takes the steps of baseHashes and pageHash, where Z1 to Z4 are a to d.
TEXT ·hashValuesAVX512(SB), NOSPLIT, $0-16
	MOVQ c+0(FP), DI
	MOVQ keys+8(FP), SI
	BROADCAST($0x87c37b91114253d5, Z16)
	BROADCAST($0x4cf5ad432745937f, Z17)
	BROADCAST($0xff51afd7ed558ccd, Z18)
	BROADCAST($0xc4ceb9fe1a85ec53, Z19)
	BROADCAST($0xbf58476d1ce4e5b9, Z20)
	BROADCAST($0x94d049bb133111eb, Z21)
	BROADCAST($8, Z22)
	BROADCAST($9, Z23)
	VPROLQ  $33, Z17, Z24
	VPMULLQ Z16, Z24, Z24
	VPXORQ  Z23, Z24, Z24
	XORQ    AX, AX

eight:
	VMOVDQU64 (SI)(AX*8), Z0
	VPMULLQ   Z16, Z0, Z5
	VPROLQ    $31, Z5, Z5
	VPMULLQ   Z17, Z5, Z5
	VPXORQ    Z22, Z5, Z1
	VPADDQ    Z22, Z1, Z1
	VPADDQ    Z22, Z1, Z2
	VPXORQ    Z23, Z5, Z3
	VPADDQ    Z24, Z3, Z3
	VPADDQ    Z24, Z3, Z4
	MIX(Z1)
	MIX(Z2)
	MIX(Z3)
	MIX(Z4)
	VPADDQ    Z2, Z1, Z1
	VPADDQ    Z1, Z2, Z2
	VPADDQ    Z4, Z3, Z3
	VPADDQ    Z3, Z4, Z4
	VMOVDQU64 Z1, keyChunk_starts(DI)(AX*8)
	VMOVDQU64 Z2, (keyChunk_starts+8*const_chunkKeys)(DI)(AX*8)
	VMOVDQU64 Z3, keyChunk_steps(DI)(AX*8)
	VMOVDQU64 Z4, (keyChunk_steps+8*const_chunkKeys)(DI)(AX*8)

	FOLD(Z0, 30)
	VPMULLQ   Z20, Z0, Z0
	FOLD(Z0, 27)
	VPMULLQ   Z21, Z0, Z0
	VPSRLQ    $32, Z0, Z0
	VMOVDQU64 Z0, keyChunk_pageHashes(DI)(AX*8)

	ADDQ $8, AX
	CMPQ AX, $const_chunkKeys
	JLT  eight
	VZEROUPPER
	RET
