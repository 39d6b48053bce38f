#include "array_kernels.h"

#include <math.h>
#include <roost/kernel.h>

/* An element's value. `real` may be rounded from a large integer, but the integer is exact where there is
 * one. */
typedef struct number {
  double real, imaginary;
  bool real_is_exact, is_integer, negative;
  uint64_t integer; /* in two's complement */
} number;

ROOST_INLINE uint64_t word_at(const char *at, uint32_t size) {
  return size == 1 ? *(const uint8_t *)at : size == 2 ? *(const uint16_t *)at : roost_word_get(at, 0, size);
}

ROOST_INLINE void set_word(void *array, uint64_t index, uint32_t size, uint64_t word) {
  if (size == 1) ((uint8_t *)array)[index] = (uint8_t)word;
  if (size == 2) ((uint16_t *)array)[index] = (uint16_t)word;
  roost_word_set(array, index, size, word);
}

/* The two floats of 16 bits differ in how many are the fraction. */
ROOST_INLINE int fraction_bits(element_type type) {
  return type.kind == BRAIN_FLOAT ? 7 : 10;
}

ROOST_INLINE double real_of_bits(uint64_t word, element_type type) {
  if (type.size > 2) return roost_word_to_real(word, type.size);
  if (type.kind == BRAIN_FLOAT) return roost_f32_of_bits(word << 16);
  const uint64_t rest = word & 0x7fff;
  const double magnitude = rest >= 0x7c00  ? roost_f64_of_bits(0x7ff0000000000000U | rest << 42)
                           : rest >= 0x400 ? roost_f64_of_bits((rest << 42) + ((uint64_t)(1023 - 15) << 52))
                                           : (double)rest * 0x1p-24;
  return word >> 15 ? -magnitude : magnitude;
}

/* Rounds to the nearest, and to the even one of two. */
ROOST_INLINE uint64_t bits_of_real(double real, element_type type) {
  if (type.size > 2) return roost_word_from_real(real, type.size);
  const int fraction = fraction_bits(type), least = 2 - (1 << (14 - fraction));
  const uint64_t bits = roost_bits_of_f64(real), infinity = 0x7fffU >> fraction << fraction;
  if (isnan(real)) return infinity | 1U << (fraction - 1);
  const int own = (int)(bits >> 52 & 0x7ff) - 1023, exponent = own > least ? own : least;
  const uint64_t steps = isinf(real) ? 0 : (uint64_t)rint(ldexp(fabs(real), fraction - exponent));
  return bits >> 63 << 15 | roost_min(((uint64_t)(exponent - least) << fraction) + steps, infinity);
}

ROOST_INLINE number number_of_real(double real, double imaginary) {
  const bool in_range = real >= -0x1p63 && real < 0x1p64, negative = real < 0;
  const uint64_t integer = !in_range ? 0 : negative ? (uint64_t)(int64_t)real : (uint64_t)real;
  const number value = {
      real,     imaginary,
      true,     in_range && imaginary == 0 && real == (negative ? (double)(int64_t)integer : (double)integer),
      negative, integer};
  return value;
}

ROOST_INLINE number number_at(const char *at, element_type type) {
  const uint32_t half = type.size / 2, spare = 64 - 8 * type.size;
  if (type.kind == COMPLEX)
    return number_of_real(roost_word_to_real(word_at(at, half), half),
                          roost_word_to_real(word_at(at + half, half), half));
  uint64_t word = word_at(at, type.size);
  if (type.kind >= FLOAT) return number_of_real(real_of_bits(word, type), 0);
  if (type.kind == BOOLEAN) word = word != 0;
  if (type.kind == SIGNED) word = (uint64_t)((int64_t)(word << spare) >> spare);
  const bool negative = type.kind == SIGNED && word >> 63;
  const uint64_t magnitude = negative ? 0 - word : word;
  const number value = {negative ? -(double)magnitude : (double)magnitude,
                        0,
                        magnitude >> 53 < (magnitude & (0 - magnitude)) || !magnitude,
                        true,
                        negative,
                        word};
  return value;
}

/* These return whether the value is kept. */

ROOST_INLINE bool put_integer(const convert_args *args, uint64_t index, number value) {
  const element_type type = args->to_type;
  const uint32_t bits = type.kind == BOOLEAN ? 1 : 8 * type.size - (type.kind == SIGNED);
  set_word(args->to, index, type.size, value.integer);
  return value.is_integer && (!value.negative || type.kind == SIGNED) &&
         (value.negative ? ~value.integer : value.integer) >> (bits - 1) <= 1;
}

ROOST_INLINE bool put_real(const convert_args *args, uint64_t index, element_type type, double real) {
  if (args->rules & AS_KEY && real == 0) real = 0;
  uint64_t word = bits_of_real(real, type);
  if (args->rules & AS_KEY && type.size > 2) word = roost_float_key(word, type.size);
  if (args->rules & NAN_IS_UNIQUE && isnan(real)) word |= index;
  set_word(args->to, index, type.size, word);
  const double kept = real_of_bits(word, type);
  return kept == real || isnan(real) || (args->rules & MAY_ROUND && !isinf(kept));
}

ROOST_INLINE bool put_float(const convert_args *args, uint64_t index, number value) {
  const bool has_nan = isnan(value.real) || isnan(value.imaginary),
             exact = value.real_is_exact || args->rules & MAY_ROUND;
  const element_type part = {FLOAT, args->to_type.size / 2};
  bool kept;
  if (args->rules & AS_KEY && has_nan) value.real = NAN, value.imaginary = 0;
  if (args->to_type.kind == COMPLEX) {
    kept = put_real(args, 2 * index, part, value.real);
    kept = put_real(args, 2 * index + 1, part, value.imaginary) && kept;
  } else {
    kept = put_real(args, index, args->to_type, value.real) && value.imaginary == 0;
  }
  return kept && exact && !(args->rules & NAN_MISFITS && has_nan);
}

ROOST_INLINE const char *element_at(const convert_args *args, uint64_t index) {
  const char *at = args->from;
  for (uint32_t axis = args->axes - 1; axis > 0; axis--) {
    const uint64_t length = (uint64_t)args->shape[axis];
    at += (int64_t)(index % length) * args->strides[axis];
    index /= length;
  }
  return at + (args->picks ? args->picks[index] : (int64_t)index) * args->strides[0];
}

ROOST_INLINE uint64_t convert_one(int64_t i, const convert_args *args) {
  const uint64_t index = (uint64_t)i;
  const char *const at = element_at(args, index);
  if (args->from_type.kind == WORD) {
    set_word(args->to, index, args->from_type.size, word_at(at, args->from_type.size));
    return 0;
  }
  const number value = number_at(at, args->from_type);
  if (args->to_type.kind < FLOAT ? put_integer(args, index, value) : put_float(args, index, value)) return 0;
  if (args->valid) {
    const uint64_t row = index / args->row_elements;
    roost_atomic_and_u32(args->valid + row / 32, ~(1U << row % 32), ROOST_RELAXED);
  }
  return 1;
}

ROOST_INLINE void convert_unchecked(int64_t i, const convert_args *args) {
  (void)convert_one(i, args);
}

ROOST_FOR_KERNEL(convert_elements, convert_unchecked, convert_args);
ROOST_REDUCE_KERNEL(convert_and_count, convert_one, convert_args, roost_sum_u64);

ROOST_INLINE void flag_byte(int64_t i, const below_args *args) {
  args->bytes[i] = args->bytes[i] < args->bound;
}

ROOST_FOR_KERNEL(flag_bytes_below, flag_byte, below_args);

ROOST_INLINE int64_t id_at(int64_t i, const firsts_args *args) {
  return args->ids[i];
}

ROOST_INLINE void flag_id(int64_t i, int64_t before, int64_t through, const firsts_args *args) {
  args->flags[i] = through > before && through > *args->highest - args->added;
}

ROOST_SCAN_KERNEL(flag_new_ids, id_at, flag_id, firsts_args, roost_max_i64);
