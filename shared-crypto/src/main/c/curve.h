// The constants of the curve that this file is compiled for: P-256 with -DP256, or else EW256357.
// Both are y^2 = x^3 - 3x + b, and have a prime order.
//
// An element x of the field is kept as x R modulo p. R is 1 for EW256357, whose products fold by
// 2^256 = 357. It is 2^256 for P-256, whose products take Montgomery's reduction.
#pragma once

#include "words.h"

#ifdef P256
#define OF_CURVE(name) p256_##name
static const u256 PRIME = {{UINT64_MAX, 0xffffffff, 0, 0xffffffff00000001}};
static const u256 ORDER = {
    {0xf3b9cac2fc632551, 0xbce6faada7179e84, UINT64_MAX, 0xffffffff00000000}};
static const u256 COEFFICIENT_B = {
    {0x3bce3c3e27d2604b, 0x651d06b0cc53b0f6, 0xb3ebbd55769886bc, 0x5ac635d8aa3a93e7}};
static const u256 HALF_OF_PRIME_PLUS_ONE = {
    {0, 0x80000000, 0x8000000000000000, 0x7fffffff80000000}};
static const uint64_t MINUS_INVERSE_OF_PRIME = 1; // modulo 2^54
static const u256 R_ITSELF = {{1, 0xffffffff00000000, UINT64_MAX, 0xfffffffe}};
static const u256 R_SQUARED = {{3, 0xfffffffbffffffff, 0xfffffffffffffffe, 0x4fffffffd}};
#define R_TIMES_2_256 R_SQUARED
#else
#define OF_CURVE(name) ew256357_##name
enum { FOLD = 357 };
static const u256 PRIME = {{-(uint64_t)FOLD, UINT64_MAX, UINT64_MAX, UINT64_MAX}};
static const u256 ORDER = {
    {0x8f7a9b73dc5e174b, 0x9998f2edd220bba2, 0xfffffffffffffffe, UINT64_MAX}};
static const u256 COEFFICIENT_B = {{5029}};
static const u256 HALF_OF_PRIME_PLUS_ONE = {
    {0xffffffffffffff4e, UINT64_MAX, UINT64_MAX, INT64_MAX}};
static const uint64_t MINUS_INVERSE_OF_PRIME = 0x2cff486cff486d; // modulo 2^54
static const u256 R_ITSELF = {{1}};
static const u256 R_TIMES_2_256 = {{FOLD}};
#define R_SQUARED R_ITSELF
#endif
