"""Reads numbers as people write them: 1.5, 1,5, 1,234.5, 1 234,5, 1.5D3, 45%, $12 and 3.2 kg.

The text is UTF-8, and a quote, separator or line break follows every cell, so looking one character ahead is safe.
"""

from cpython.conversion cimport PyOS_string_to_double
from libc.float cimport LDBL_MANT_DIG
from libc.math cimport NAN
from libc.stdint cimport uint8_t, uint64_t
from libc.stdio cimport snprintf

ctypedef const uint8_t* Place  # in the text

cdef enum:  # the bits of a mark, as in cells.py
    POINT = 1
    COMMA = 2
    AMBIGUOUS = 4
    WITH_UNIT = 8

cdef enum:
    MOST_DIGITS = 60
    EXACT_DIGITS = 15  # a double holds every integer of this many digits
    EXACT_POWER = 22  # and every power of ten up to this one
    LONG_DIGITS = 19  # the same for a long double of 64 bits
    LONG_POWER = 27

cdef struct Numeral:
    double value  # NaN if the cell is no number, and then the mark is 0
    int mark
    Place unit, unit_end  # equal if there is no unit

cdef struct Digits:  # of a number before its exponent
    char[MOST_DIGITS + 16] text  # without separators, and with room for an exponent
    int count
    int decimals  # how many of them follow the decimal mark
    uint64_t whole  # their value as one integer, which is right for up to LONG_DIGITS digits after any leading zeros
    int mark


cdef inline bint is_digit(uint8_t byte) noexcept:
    return c'0' <= byte <= c'9'


cdef inline Place after(Place at) noexcept:
    """The start of the next character."""
    return at + 1 + (at[0] >= 0xC0) + (at[0] >= 0xE0) + (at[0] >= 0xF0)


cdef inline Py_UCS4 character(Place at) noexcept:
    """With typeset minus signs, blanks and apostrophes as their plain forms."""
    if at[0] < 0x80:
        return at[0]
    cdef unsigned code = at[0] & (0x7F >> (after(at) - at))
    for offset in range(1, after(at) - at):
        code = (code << 6) | (at[offset] & 0x3F)
    cdef Py_UCS4 found = code
    if found in "\u00a0\u202f\u2009":
        return " "
    if found in "\u2212\u2013":
        return "-"
    if found == "\u2019":
        return "'"
    return found


cdef inline Place after_blanks(Place at, Place end) noexcept:
    while at < end and character(at) == " ":
        at = after(at)
    return at


cdef inline int read_run(Place* at, Digits* digits) noexcept:
    """Appends the digits that stand at `at`, moves past them, and returns their number."""
    cdef Place next = at[0]
    cdef int before = digits.count, count = before
    cdef uint64_t whole = digits.whole
    while is_digit(next[0]) and count < MOST_DIGITS:
        digits.text[count], whole = next[0], 10 * whole + (next[0] - c'0')
        next, count = next + 1, count + 1
    at[0], digits.count, digits.whole = next, count, whole
    return count - before


cdef inline Place read_digits(Place at, Place end, Digits* digits) noexcept:
    """Reads digits with their separators, and returns where they end; NULL if they are no number."""
    digits.count = digits.decimals = digits.whole = digits.mark = 0
    cdef int run = read_run(&at, digits), groups = 0
    cdef bint may_group = 1 <= run <= 3 and digits.text[0] != c'0'
    cdef Py_UCS4 sign = character(at), grouping = sign
    # A point or comma sets off thousands only if it recurs, or if another separator follows it.
    while may_group and at < end and sign == grouping and sign in ".,' " and is_digit(after(at)[0]):
        at = after(at)
        run, groups = read_run(&at, digits), groups + 1
        sign = character(at) if at < end else "\n"
        if groups == 1 and grouping in ".," and sign not in ".,":
            digits.decimals, digits.mark = run, (POINT if grouping == "." else COMMA) | (AMBIGUOUS * (run == 3))
            return at
        if run != 3 and not (run == 2 and sign == grouping == ","):  # India writes 12,34,567
            return NULL
    if groups and grouping in ".,":
        digits.mark = COMMA if grouping == "." else POINT
    if at < end and sign in ".," and not (groups and sign == grouping):
        at += 1
        digits.decimals, digits.mark = read_run(&at, digits), POINT if sign == "." else COMMA
    return at if digits.count and (not groups or run == 3) else NULL


cdef inline Place read_exponent(Place at, Place end, int* exponent) noexcept:
    """Returns where it ends, which is `at` if there is none. Fortran writes D for E."""
    if at == end or at[0] not in b"eEdD":
        return at
    cdef Place first = at + 1 + (at[1] in b"-+"), next = first
    while is_digit(next[0]) and next < first + 4:
        exponent[0], next = 10 * exponent[0] + (next[0] - c'0'), next + 1
    if at[1] == c'-':
        exponent[0] = -exponent[0]
    return next if next > first else at


cdef inline double value_of(Digits* digits, int exponent, const long double* powers) noexcept:
    """The nearest double, as `float` gives it."""
    cdef int power = exponent - digits.decimals, zeros = 0
    cdef long double near, doubt
    if digits.count <= EXACT_DIGITS and abs(power) <= EXACT_POWER:  # one operation on exact operands
        return digits.whole / <double>powers[-power] if power < 0 else digits.whole * <double>powers[power]
    # Programs write 17 digits. With 64 bits the result is off by so little that it seldom could round either way.
    while zeros < digits.count and digits.text[zeros] == c'0':
        zeros += 1
    if LDBL_MANT_DIG >= 64 and digits.count - zeros <= LONG_DIGITS and abs(power) <= LONG_POWER:
        near = digits.whole / powers[-power] if power < 0 else digits.whole * powers[power]
        doubt = near / 2.0 ** 62
        if <double>(near - doubt) == <double>(near + doubt):
            return <double>near
    snprintf(digits.text + digits.count, 16, "e%d", power)
    return PyOS_string_to_double(digits.text, NULL, NULL)


cdef inline Numeral read_numeral(Place at, Place end, const long double* powers) noexcept:
    """`powers` are those of ten, up to the power LONG_POWER."""
    cdef Numeral found = Numeral(NAN, 0, at, at)
    cdef Digits digits
    cdef int exponent = 0
    cdef bint negative = False, starts_unit
    at = after_blanks(at, end)
    if at < end and character(at) in "-+":
        negative, at = at[0] != c'+', after_blanks(after(at), end)
    if at < end and character(at) in "$€£¥":
        found.unit, found.unit_end = at, after(at)
        at = after_blanks(after(at), end)
        if at < end and character(at) == "-":
            negative, at = True, after(at)
    cdef Place digits_end = read_digits(at, end, &digits)
    if digits_end == NULL:
        return found
    cdef Place number_end = read_exponent(digits_end, end, &exponent)
    at = after_blanks(number_end, end)
    if at < end:
        # A letter starts a unit only after a blank, so that 3rd and 12ab stay text.
        starts_unit = character(at) in "%€£$°" or (at > number_end and character(at).isalpha())
        if not starts_unit or found.unit < found.unit_end:
            return found
        found.unit = at
        while at < end and character(at) != " ":
            at = after(at)
        found.unit_end = at
        if after_blanks(at, end) < end:
            return found
    found.value = value_of(&digits, exponent, powers) * (-1 if negative else 1)
    found.mark = (digits.mark & ~AMBIGUOUS) if number_end > digits_end else digits.mark
    found.mark |= WITH_UNIT * (found.unit < found.unit_end)
    return found
