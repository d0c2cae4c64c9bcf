//! The checks that tell a real number from digits of the same length.
//!
//! Each function takes ASCII digits and capitals without separators, of a length that its layouts
//! in [`super::numbers`] allow.

fn digits(code: &[u8]) -> impl DoubleEndedIterator<Item = u32> {
    code.iter().map(|byte| u32::from(byte - b'0'))
}

fn number(code: &[u8]) -> u64 {
    digits(code).fold(0, |number, digit| number * 10 + u64::from(digit))
}

fn weighted(code: &[u8], weights: impl IntoIterator<Item = u32>) -> u32 {
    digits(code).zip(weights).map(|(digit, weight)| digit * weight).sum()
}

fn is_month_and_day(code: &[u8]) -> bool {
    (1..=12).contains(&number(&code[..2])) && (1..=31).contains(&number(&code[2..4]))
}

pub(crate) fn luhn(code: &[u8]) -> bool {
    let terms = digits(code).rev().zip([1, 2].into_iter().cycle()).map(|(digit, by)| digit * by);
    terms.map(|term| term / 10 + term % 10).sum::<u32>() % 10 == 0
}

pub(crate) fn card(code: &[u8]) -> bool {
    let issued = match (number(&code[..4]), code.len()) {
        (4000..=4999, 13 | 16 | 19) => true,                   // Visa
        (2200..=2204 | 2221..=2720 | 5100..=5599, 16) => true, // Mir, Mastercard
        (3400..=3499 | 3700..=3799, 15) => true,               // American Express
        (3000..=3059 | 3600..=3699 | 3800..=3999, 14) => true, // Diners Club
        (3528..=3589, 16 | 19) => true,                        // JCB
        (6011 | 6200..=6299 | 6440..=6599, 16 | 19) => true,   // Discover, UnionPay
        (5018 | 5020 | 5038 | 6304 | 6759..=6763, 16 | 19) => true, // Maestro
        _ => false,
    };
    issued && luhn(code)
}

/// ISO 7064 mod 97-10.
pub(crate) fn iban(code: &[u8]) -> bool {
    let values = code[4..].iter().chain(&code[..4]).filter_map(|it| char::from(*it).to_digit(36));
    values.fold(0, |rest, value| (rest * if value < 10 { 10 } else { 100 } + value) % 97) == 1
}

pub(crate) fn us_routing(code: &[u8]) -> bool {
    weighted(code, [3, 7, 1].into_iter().cycle()).is_multiple_of(10)
}

/// There is no check digit, but some groups are never issued.
pub(crate) fn us_social_security(code: &[u8]) -> bool {
    !matches!(number(&code[..3]), 0 | 666) && number(&code[3..5]) > 0 && number(&code[5..]) > 0
}

/// There is no check digit, but some letters are never issued.
pub(crate) fn uk_national_insurance(code: &[u8]) -> bool {
    !code[..2].iter().any(|letter| b"DFIUV".contains(letter)) && b"ABCD".contains(&code[8])
}

pub(crate) fn uk_health(code: &[u8]) -> bool {
    weighted(code, (1..=10).rev()).is_multiple_of(11)
}

pub(crate) fn belgium(code: &[u8]) -> bool {
    let born_from_2000 = 2_000_000_000;
    [0, born_from_2000].iter().any(|era| 97 - (era + number(&code[..9])) % 97 == number(&code[9..]))
}

pub(crate) fn brazil(code: &[u8]) -> bool {
    let check = |at: usize| weighted(code, (2..=at as u32 + 1).rev()) * 10 % 11 % 10;
    digits(&code[9..]).eq([check(9), check(10)]) && code.iter().any(|digit| *digit != code[0])
}

/// ISO 7064 mod 11-2, over a number that holds a date of birth.
pub(crate) fn china(code: &[u8]) -> bool {
    let sum = digits(&code[..17]).fold(0, |sum, digit| (sum + digit) * 2 % 11);
    b"10X98765432"[sum as usize] == code[17]
        && matches!(number(&code[6..8]), 19 | 20)
        && is_month_and_day(&code[10..])
}

pub(crate) fn finland(code: &[u8]) -> bool {
    b"0123456789ABCDEFHJKLMNPRSTUVWXY"[(number(&code[..9]) % 31) as usize] == code[9]
}

pub(crate) fn france(code: &[u8]) -> bool {
    matches!(code[0], b'1' | b'2') && 97 - number(&code[..13]) % 97 == number(&code[13..])
}

/// ISO 7064 mod 11-10.
pub(crate) fn germany(code: &[u8]) -> bool {
    let product = digits(&code[..10]).fold(10, |it, digit| ((it + digit + 9) % 10 + 1) * 2 % 11);
    digits(&code[10..]).eq([(11 - product) % 10])
}

/// Verhoeff's scheme, in the dihedral group of order 10.
pub(crate) fn india(code: &[u8]) -> bool {
    const STEP: [u32; 10] = [1, 5, 7, 6, 2, 8, 3, 0, 9, 4];
    let times = |a: u32, b: u32| {
        let turn = if a < 5 { a + b } else { a + 10 - b } % 5;
        turn + if (a < 5) == (b < 5) { 0 } else { 5 }
    };
    let permuted = |(place, digit)| (0..place).fold(digit, |digit, _| STEP[digit as usize]);
    code[0] >= b'2' && digits(code).rev().enumerate().map(permuted).fold(0, times) == 0
}

pub(crate) fn italy(code: &[u8]) -> bool {
    const ODD_PLACES: &[u8; 26] = b"BAFHJNPRTVCESULDGIMOQKWZYX";
    let rank = |byte: u8| usize::from(byte - if byte.is_ascii_digit() { b'0' } else { b'A' });
    let value = |(place, byte): (usize, &u8)| match place % 2 {
        0 => rank(ODD_PLACES[rank(*byte)]),
        _ => rank(*byte),
    };
    code[..15].iter().enumerate().map(value).sum::<usize>() % 26 == rank(code[15])
}

pub(crate) fn netherlands(code: &[u8]) -> bool {
    digits(&code[8..]).eq([weighted(code, (2..=9).rev()) % 11])
}

pub(crate) fn poland(code: &[u8]) -> bool {
    weighted(code, [1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1]).is_multiple_of(10)
}

pub(crate) fn singapore(code: &[u8]) -> bool {
    let (letters, offset) = match code[0] {
        b'S' => (b"JZIHGFEDCBA", 0),
        b'T' => (b"JZIHGFEDCBA", 4),
        b'F' => (b"XWUTRQPNMLK", 0),
        b'G' => (b"XWUTRQPNMLK", 4),
        _ => return false,
    };
    letters[(weighted(&code[1..8], [2, 7, 6, 5, 4, 3, 2]) + offset) as usize % 11] == code[8]
}

/// A foreigner's number starts with X, Y or Z in place of 0, 1 or 2.
pub(crate) fn spain(code: &[u8]) -> bool {
    let first = match code[0] {
        b'0'..=b'9' => code[0] - b'0',
        b'X'..=b'Z' => code[0] - b'X',
        _ => return false,
    };
    let whole = u64::from(first) * 10_000_000 + number(&code[1..8]);
    b"TRWAGMYFPDXBNJZSQVHLCKE"[(whole % 23) as usize] == code[8]
}

/// The century may be left out, and is not in the checksum.
pub(crate) fn sweden(code: &[u8]) -> bool {
    let code = &code[code.len() - 10..];
    luhn(code) && is_month_and_day(&code[2..])
}

pub(crate) fn switzerland(code: &[u8]) -> bool {
    code.starts_with(b"756") && weighted(code, [1, 3].into_iter().cycle()).is_multiple_of(10)
}
