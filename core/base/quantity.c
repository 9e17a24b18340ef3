#include "core/base/quantity.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/base/text.h"

#define LARGEST (INT64_MAX * QUANTITY_ONE)
#define MILLI (QUANTITY_ONE / 1000)

static const char *const BINARY_SUFFIXES[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};

struct decimal {
	quantity digits;
	int64_t exponent; /* of ten */
	bool inexact;     /* digits that did not fit were dropped */
};

static void drop_digit(struct decimal *number)
{
	number->inexact |= number->digits % 10 != 0;
	number->digits /= 10;
	number->exponent++;
}

/* Keeps as many digits as the largest quantity has. */
static const char *read_decimal(const char *text, struct decimal *number)
{
	bool fraction = false;
	for (; isdigit((unsigned char)*text) || (*text == '.' && !fraction); text++) {
		if (*text == '.') {
			fraction = true;
		} else if (number->digits < LARGEST) {
			number->digits = number->digits * 10 + (*text - '0');
			number->exponent -= fraction;
		} else {
			number->inexact |= *text != '0';
			number->exponent += !fraction;
		}
	}
	return text;
}

static bool apply_suffix(const char *suffix, struct decimal *number)
{
	static const char decimal_suffixes[] = "num kMGTPE";
	if (!*suffix)
		return true;
	for (size_t i = 1; i < ARRAY_SIZE(BINARY_SUFFIXES); i++) {
		if (*suffix == *BINARY_SUFFIXES[i] && text_equal(suffix, BINARY_SUFFIXES[i])) {
			for (size_t step = 0; step < i; step++) {
				while (number->digits > LARGEST * 1000000)
					drop_digit(number);
				number->digits *= 1024;
			}
			return true;
		}
	}
	const char *letter = suffix[1] || *suffix == ' ' ? NULL : strchr(decimal_suffixes, *suffix);
	int64_t exponent = letter ? (letter - decimal_suffixes - 3) * 3 : 0;
	if (!letter && !((*suffix == 'e' || *suffix == 'E') && text_to_integer(suffix + 1, &exponent)))
		return false;
	number->exponent += (int32_t)exponent;
	return true;
}

FLATTENED bool quantity_parse(const char *text, quantity *value)
{
	if (text_empty(text))
		return false;
	bool negative = *text == '-';
	struct decimal number = {.exponent = 9};
	const char *suffix = read_decimal(text + (negative || *text == '+'), &number);
	if (!apply_suffix(suffix, &number))
		return false;
	/* The API server reads a bare suffix as zero, except where it needs its big numbers. */
	bool has_digits = number.digits || text + strcspn(text, "0123456789") < suffix;
	if (!has_digits && (number.exponent < 0 || text_among(suffix, "Pi Ei")))
		return false;
	/* Most amounts are whole, and skip the loop. */
	if (number.exponent == 9 && number.digits <= INT64_MAX) {
		number.digits *= QUANTITY_ONE;
		number.exponent = 0;
	}
	for (; number.exponent > 0 && number.digits && number.digits < LARGEST; number.exponent--)
		number.digits *= 10;
	while (number.exponent < 0 && number.digits)
		drop_digit(&number);
	number.digits = LESSER(number.digits + number.inexact, LARGEST);
	*value = negative ? -number.digits : number.digits;
	return true;
}

static double in_steps(quantity value, quantity step)
{
	quantity steps = value / step;
	steps += steps * step < value;
	/* Converting 128 bits is slow. */
	return steps == (int64_t)steps ? (double)(int64_t)steps : (double)steps;
}

double quantity_units(quantity value)
{
	return in_steps(value, QUANTITY_ONE);
}

double quantity_millis(quantity value)
{
	return in_steps(value, MILLI);
}

double quantity_real(quantity value)
{
	return quantity_millis(value) / 1000;
}

quantity quantity_of_units(double units)
{
	units = fmax(-0x1p62, fmin(units, 0x1p62));
	double whole = floor(units);
	return (quantity)whole * QUANTITY_ONE + (quantity)round((units - whole) * 1000) * MILLI;
}

bool resource_is_bytes(const char *resource)
{
	if (text_starts(resource, "requests.") || text_starts(resource, "limits."))
		resource = strchr(resource, '.') + 1;
	return text_among(resource, "memory storage ephemeral-storage") ||
	       text_starts(resource, "hugepages-");
}

const char *quantity_text(struct arena *arena, const char *resource, quantity value)
{
	value = GREATER(-LARGEST, LESSER(value, LARGEST));
	if (value % QUANTITY_ONE)
		return arena_printf(arena, "%.0fm", quantity_millis(value));
	int64_t whole = (int64_t)(value / QUANTITY_ONE);
	size_t suffix = 0;
	for (; resource_is_bytes(resource) && whole && whole % 1024 == 0; whole /= 1024)
		suffix++;
	return arena_printf(arena, "%" PRId64 "%s", whole, BINARY_SUFFIXES[suffix]);
}

const char *amount_text(struct arena *arena, const char *resource, double units)
{
	size_t suffix = 0;
	for (; resource_is_bytes(resource) && fabs(units) >= 1024 && suffix < 6; suffix++)
		units /= 1024;
	char *number = arena_printf(arena, "%.*f", suffix || fabs(units) >= 10 ? 2 : 3, units);
	char *end = number + strlen(number);
	while (end[-1] == '0')
		end--;
	end[end[-1] == '.' ? -1 : 0] = '\0';
	return arena_printf(arena, "%s%s", text_equal(number, "-0") ? "0" : number,
	                    BINARY_SUFFIXES[suffix]);
}
