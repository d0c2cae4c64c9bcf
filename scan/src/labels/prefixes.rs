//! Remembers the labels of the latest prefixes. Most lines of a log repeat one, apart from the time.

use super::fields::Labels;
use super::phrase::is_in_number;

/// There is room for one prefix in each direction, the newer first.
#[derive(Default)]
pub(crate) struct Prefixes<'a>([Option<(Key<'a>, Labels)>; 2]);

/// All that the labels of a line depend on.
#[derive(Clone, Copy, PartialEq)]
struct Key<'a> {
    inherited: Labels,
    has_time: bool,
    after_time: &'a [u8],
}

impl<'a> Prefixes<'a> {
    /// Adds what `prefix` says to the `inherited` labels.
    pub fn read(&mut self, inherited: Labels, prefix: &'a [u8]) -> Labels {
        let number = prefix.iter().take_while(|byte| is_in_number(**byte)).count();
        let has_time =
            prefix.first().is_some_and(u8::is_ascii_digit) && prefix.get(number) == Some(&b' ');
        let key =
            Key { inherited, has_time, after_time: &prefix[if has_time { number } else { 0 }..] };
        if let Some((_, labels)) = self.0.iter().flatten().find(|(known, _)| *known == key) {
            return *labels;
        }
        let mut labels = inherited;
        labels.read_prefix(prefix);
        self.0 = [Some((key, labels)), self.0[0]];
        labels
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn remembering_changes_no_label(
            lines in prop::collection::vec((
                select(&["", "10:15:02.1Z", "7", "7.", "web"][..]),
                select(&[" a | ", "[12]: ", " [a] from client: ", " server ", " pid=1 ", "-> "][..]),
            ), 40),
        ) {
            let lines: Vec<_> = lines.iter().map(|(time, rest)| format!("{time}{rest}")).collect();
            let mut prefixes = Prefixes::default();
            for line in &lines {
                let mut expected = Labels::default();
                expected.read_prefix(line.as_bytes());
                prop_assert_eq!(prefixes.read(Labels::default(), line.as_bytes()), expected);
            }
        }
    }
}
