//! Draws a field on standard error, which leaves standard output to the result.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};
use crossterm::cursor::{MoveTo, MoveToNextLine, RestorePosition, SavePosition};
use crossterm::style::{Print, Stylize};
use crossterm::terminal::{
    self, Clear, ClearType, DisableLineWrap, EnableLineWrap, EnterAlternateScreen,
    LeaveAlternateScreen,
};
use crossterm::{execute, queue};

use super::field::Field;

const KEYS: &str = "Enter accepts, arrows choose (up past the top: your own text), Esc leaves";
/// The heading, the keys, the input and the note.
const FIXED_LINES: u16 = 4;

/// Dropping it gives the terminal back as it was.
pub struct Screen(io::Stderr);

impl Screen {
    pub fn open() -> Result<Self> {
        ensure!(io::stderr().is_terminal(), "the picker needs a terminal");
        terminal::enable_raw_mode()?;
        let mut screen = Self(io::stderr());
        execute!(screen.0, EnterAlternateScreen, DisableLineWrap)?;
        Ok(screen)
    }

    pub fn draw(&mut self, heading: &str, field: &Field) -> io::Result<()> {
        let mut frame = Vec::new();
        queue!(
            frame,
            MoveTo(0, 0),
            Clear(ClearType::FromCursorDown),
            Print(inert(heading).bold())
        )?;
        queue!(frame, MoveToNextLine(1), Print(KEYS.dim()), MoveToNextLine(1))?;
        queue!(frame, Print("> "), Print(inert(field.typed())), SavePosition)?;

        let height = usize::from(terminal::size()?.1.saturating_sub(FIXED_LINES).max(1));
        let selected = field.selected();
        let scrolled = selected.map_or(0, |row| row.saturating_sub(height - 1));
        for (index, row) in field.rows().into_iter().enumerate().skip(scrolled).take(height) {
            let label = inert(&row.label);
            let (mark, label) = if selected == Some(index) {
                ("* ", label.reverse())
            } else {
                ("  ", label.stylize())
            };
            let description = inert(row.description.as_deref().unwrap_or_default());
            queue!(frame, MoveToNextLine(1), Print(mark), Print(label))?;
            queue!(frame, Print("  "), Print(description.dim()))?;
        }
        let note = inert(field.note().unwrap_or_default());
        queue!(frame, MoveToNextLine(1), Print(note.italic()), RestorePosition)?;
        self.0.write_all(&frame)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = execute!(self.0, EnableLineWrap, LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}

/// A server's text, without what would command the terminal or reorder the line.
pub fn inert(text: &str) -> String {
    text.replace(crate::is_control, "\u{fffd}")
}
