//! Shows the fixes of a file as a unified diff, in bounded memory.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::ops::Range;

use anstyle::Style;
use mcplumb_lint::{Offsets, Patch};
use tempfile::SpooledTempFile;

use crate::terminal::{ACCENT, ADDED, BOLD, REMOVED, paint, safe};

/// A secret's label may stand on another line, up to this many bytes away.
const LABEL_REACH: usize = 2048;
const BATCH_BYTES: usize = 256 << 10;
const BUFFER_BYTES: usize = 64 << 10;
const MAX_BYTES_IN_MEMORY: usize = 1 << 20;

/// The lines that come before a file's [`hunks`].
pub fn header(name: &str) -> String {
    let line = |start| format!("{}\n", paint(BOLD, format_args!("{start}/{}", safe(name))));
    line("--- a") + &line("+++ b")
}

/// Returns the diff, which `git apply` takes unless a line of it had to be masked or escaped.
/// `open` reads the file. `mask` gets several lines at once, and must keep their line breaks.
pub fn hunks<R: Read + Send>(
    open: impl Fn() -> io::Result<R>,
    patch: &Patch,
    mask: impl Fn(&str) -> String,
) -> io::Result<SpooledTempFile> {
    let mut blocks = Blocks {
        old: BufReader::with_capacity(BUFFER_BYTES, open()?),
        new: patch.apply(open()?)?,
        offsets: patch.offsets(),
        positions: [0, 0],
    };
    let mut diff = Diff::new(patch.insertions().any(|text| mask(text) != text));
    let (mut window, mut done) = (Vec::new(), 0);
    loop {
        let has_more = blocks.read_batch(&mut window)?;
        // The last blocks wait until what follows them is known.
        let waiting = if has_more { 1 + within_reach(window.iter().rev().skip(1)) } else { 0 };
        let end = done.max(window.len().saturating_sub(waiting));
        diff.add(&window, done..end, &mask)?;
        if !has_more {
            return diff.finish();
        }
        done = end.min(1 + within_reach(window[..end].iter().rev().skip(1)));
        window.drain(..end - done);
    }
}

/// One unchanged line, or whole lines and what replaces them.
struct Block {
    old: String,
    new: Option<String>,
}

impl Block {
    fn unchanged(line: &str) -> Self {
        Self { old: line.to_owned(), new: None }
    }

    fn new_text(&self) -> &str {
        self.new.as_deref().unwrap_or(&self.old)
    }
}

/// Reads the old and the new text side by side. They meet at each line break that no fix touches.
struct Blocks<'p, Old, New> {
    old: Old,
    new: New,
    offsets: Offsets<'p>,
    /// How much of each text has been read.
    positions: [u64; 2],
}

impl<Old: BufRead, New: BufRead> Blocks<'_, Old, New> {
    /// Appends to `blocks`, and says whether the file goes on.
    fn read_batch(&mut self, blocks: &mut Vec<Block>) -> io::Result<bool> {
        let start = self.positions[0];
        while self.positions[0] - start < BATCH_BYTES as u64 {
            let (old, new) = self.read_pair()?;
            if old.is_empty() {
                return Ok(false);
            }
            push_trimmed(old, new, blocks);
        }
        Ok(true)
    }

    fn read_pair(&mut self) -> io::Result<(String, String)> {
        let (mut old, mut new) = (String::new(), String::new());
        let [old_start, new_start] = self.positions;
        let mut length = u64::MAX;
        while self.old.read_line(&mut old)? > 0 && old.ends_with('\n') {
            // The patch's offsets do not count a byte order mark.
            let mark = if old_start == 0 && old.starts_with('\u{feff}') { 3 } else { 0 };
            self.positions[0] = old_start + (old.len() - mark) as u64;
            if let Some(line_break) = self.offsets.of(self.positions[0] - 1) {
                self.positions[1] = line_break + 1;
                length = self.positions[1] - new_start + mark as u64;
                break;
            }
        }
        (&mut self.new).take(length).read_to_string(&mut new)?;
        Ok((old, new))
    }
}

/// Adds a change as blocks, with the lines that both texts start or end with as unchanged ones.
fn push_trimmed(old: String, new: String, blocks: &mut Vec<Block>) {
    if old == new {
        return blocks.push(Block { old, new: None });
    }
    let [old, new] = [&old, &new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let from_end = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = from_end.take_while(|(old, new)| old == new).count();
    let changed = |lines: &[&str]| lines[start..lines.len() - end].concat();
    blocks.extend(old[..start].iter().copied().map(Block::unchanged));
    blocks.push(Block { old: changed(&old), new: Some(changed(&new)) });
    blocks.extend(old[old.len() - end..].iter().copied().map(Block::unchanged));
}

fn within_reach<'b>(blocks: impl Iterator<Item = &'b Block>) -> usize {
    let mut distance = 0;
    let is_near = |block: &&Block| {
        distance += block.old.len();
        distance <= LABEL_REACH
    };
    blocks.take_while(is_near).count()
}

struct Diff {
    text: io::BufWriter<SpooledTempFile>,
    /// A hunk's header counts its lines, so they wait here.
    hunk: io::BufWriter<SpooledTempFile>,
    /// The lines of the open hunk in the old and the new text, counted from 0.
    lines: [Range<u64>; 2],
    /// Some fix inserts text that must be masked.
    inserts_secrets: bool,
}

impl Diff {
    fn new(inserts_secrets: bool) -> Self {
        let spool = || {
            io::BufWriter::with_capacity(BUFFER_BYTES, SpooledTempFile::new(MAX_BYTES_IN_MEMORY))
        };
        Self { text: spool(), hunk: spool(), lines: [0..0, 0..0], inserts_secrets }
    }

    /// Adds the changes among `blocks[range]`, with one line of context.
    fn add(
        &mut self,
        blocks: &[Block],
        range: Range<usize>,
        mask: &impl Fn(&str) -> String,
    ) -> io::Result<()> {
        let is_shown = |index: usize| {
            blocks[index.saturating_sub(1)..blocks.len().min(index + 2)]
                .iter()
                .any(|it| it.new.is_some())
        };
        let mut start = range.start;
        while start < range.end {
            let shown = (start..range.end).take_while(|index| is_shown(*index)).count();
            if shown > 0 {
                self.show(blocks, start..start + shown, mask)?;
            } else {
                self.close_hunk()?;
                self.lines = self.lines.clone().map(|lines| lines.end + 1..lines.end + 1);
            }
            start += shown.max(1);
        }
        Ok(())
    }

    fn show(
        &mut self,
        blocks: &[Block],
        range: Range<usize>,
        mask: &impl Fn(&str) -> String,
    ) -> io::Result<()> {
        let first = range.start - within_reach(blocks[..range.start].iter().rev());
        let around = &blocks[first..range.end + within_reach(blocks[range.end..].iter())];
        let original: String = around.iter().map(|block| &*block.old).collect();
        let old = mask(&original);
        // The new text has only what the old one shows anyway, and what the fixes insert.
        let new = (self.inserts_secrets || old != original)
            .then(|| mask(&around.iter().map(Block::new_text).collect::<String>()));
        let mut masked = new.as_ref().map(|new| [&old, new].map(|it| it.split_inclusive('\n')));
        for (index, block) in (first..range.end).zip(around) {
            for (side, text) in [&block.old, block.new_text()].into_iter().enumerate() {
                for line in text.split_inclusive('\n') {
                    let line =
                        masked.as_mut().map_or(line, |it| it[side].next().unwrap_or_default());
                    if index < range.start {
                        continue;
                    }
                    self.lines[side].end += 1;
                    match (&block.new, side) {
                        (Some(_), 0) => self.write_line('-', REMOVED, line)?,
                        (Some(_), _) => self.write_line('+', ADDED, line)?,
                        (None, 0) => self.write_line(' ', Style::new(), line)?,
                        (None, _) => {}
                    }
                }
            }
        }
        Ok(())
    }

    fn write_line(&mut self, sign: char, style: Style, line: &str) -> io::Result<()> {
        let content = line.trim_end_matches(['\r', '\n']);
        let end = match &line[content.len()..] {
            "" => "\n\\ No newline at end of file\n",
            "\r\n" => "\r\n",
            _ => "\n",
        };
        write!(self.hunk, "{}{end}", paint(style, format_args!("{sign}{}", safe(content))))
    }

    fn close_hunk(&mut self) -> io::Result<()> {
        if self.lines.iter().all(Range::is_empty) {
            return Ok(());
        }
        let [old, new] = self.lines.clone().map(|Range { start, end }| match end - start {
            0 => format!("{start},0"),
            1 => end.to_string(),
            count => format!("{},{count}", start + 1),
        });
        writeln!(self.text, "{}", paint(ACCENT, format_args!("@@ -{old} +{new} @@")))?;
        let length = self.hunk.stream_position()?;
        self.hunk.rewind()?;
        io::copy(&mut self.hunk.get_mut().take(length), &mut self.text)?;
        self.hunk.rewind()
    }

    fn finish(mut self) -> io::Result<SpooledTempFile> {
        self.close_hunk()?;
        self.text.rewind()?;
        Ok(self.text.into_inner()?)
    }
}
