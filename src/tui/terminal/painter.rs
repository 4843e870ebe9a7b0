//! Sends the difference between two frames in few bytes, because the terminal is far away.
//!
//! ratatui's backend repositions the cursor before every wide character, and repaints a row that
//! has only slid sideways. Typing in a Chinese paragraph does both on every key.

use std::io::{self, Write};

use crossterm::cursor::{Hide, MoveRight, MoveTo, MoveToColumn, Show};
use crossterm::queue;
use crossterm::terminal::{Clear, ClearType};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Position;
use ratatui::style::{Color, Modifier};

use crate::tui::view::Frame;

/// The furthest slide that is looked for, and how many cells it must save.
const FURTHEST: isize = 8;
const WORTHWHILE: usize = 12;
/// Blank runs of this length are erased rather than typed.
const LONG_BLANK: usize = 12;
const MODIFIERS: [(Modifier, u8); 6] = [
    (Modifier::BOLD, 1),
    (Modifier::DIM, 2),
    (Modifier::ITALIC, 3),
    (Modifier::UNDERLINED, 4),
    (Modifier::REVERSED, 7),
    (Modifier::CROSSED_OUT, 9),
];
const BASIC: [Color; 16] = {
    use Color::*;
    [
        Black,
        Red,
        Green,
        Yellow,
        Blue,
        Magenta,
        Cyan,
        Gray,
        DarkGray,
        LightRed,
        LightGreen,
        LightYellow,
        LightBlue,
        LightMagenta,
        LightCyan,
        White,
    ]
};

type Pen = (Color, Color, Modifier);

#[derive(Default)]
pub struct Painter {
    shown: Buffer,
    out: Vec<u8>,
    /// What the terminal is known to have. Nothing means unknown.
    at: Option<Position>,
    pen: Option<Pen>,
    caret_visible: Option<bool>,
}

/// The right half of a wide character.
fn is_tail(cell: &Cell) -> bool {
    cell.symbol().is_empty()
}

/// Equal to no cell that a view can draw.
fn unknown() -> Cell {
    Cell::new("\0")
}

impl Painter {
    pub fn paint(&mut self, frame: Frame) -> io::Result<Vec<u8>> {
        let Frame { buffer, caret } = frame;
        let mut old = std::mem::take(&mut self.shown);
        if old.area != buffer.area {
            queue!(self.out, Clear(ClearType::All))?;
            (old, self.at) = (Buffer::filled(buffer.area, unknown()), None);
        }
        let width = usize::from(buffer.area.width).max(1);
        let mut rows: Vec<_> = (0..)
            .zip(old.content.chunks_mut(width).zip(buffer.content.chunks(width)))
            .filter(|(_, (old, new))| old != new)
            .collect();
        // A caret that darts about a large repaint is a distraction, and input methods follow it.
        if caret.is_none() || rows.len() > 8 {
            self.show_caret(false)?;
        }
        for (y, (old, new)) in &mut rows {
            self.slide(*y, old, new)?;
            self.repaint(*y, old, new)?;
        }
        if let Some(position) = caret {
            self.go(position)?;
            self.show_caret(true)?;
        }
        self.shown = buffer;
        Ok(std::mem::take(&mut self.out))
    }

    fn show_caret(&mut self, visible: bool) -> io::Result<()> {
        match self.caret_visible.replace(visible) {
            Some(already) if already == visible => Ok(()),
            _ if visible => queue!(self.out, Show),
            _ => queue!(self.out, Hide),
        }
    }

    fn go(&mut self, to: Position) -> io::Result<()> {
        match self.at.replace(to) {
            Some(from) if from == to => Ok(()),
            Some(from) if from.y == to.y && from.x < to.x => queue!(self.out, MoveRight(to.x - from.x)),
            Some(from) if from.y == to.y => queue!(self.out, MoveToColumn(to.x)),
            _ => queue!(self.out, MoveTo(to.x, to.y)),
        }
    }

    /// Has the terminal slide the changed stretch of a row, when most of it is already there.
    fn slide(&mut self, y: u16, old: &mut [Cell], new: &[Cell]) -> io::Result<()> {
        let differs = |x: &usize| old[*x] != new[*x];
        let (Some(first), Some(last)) = ((0..old.len()).find(differs), (0..old.len()).rfind(differs)) else {
            return Ok(());
        };
        let start = first - usize::from(first > 0 && (is_tail(&old[first]) || is_tail(&new[first])));
        let end = last + 1 + usize::from(old.get(last + 1).is_some_and(is_tail));
        if end - start < WORTHWHILE + 2 * FURTHEST as usize {
            return Ok(());
        }
        let agrees = |x: usize, by: isize| {
            x.checked_add_signed(-by).is_some_and(|from| (start..end).contains(&from) && old[from] == new[x])
        };
        let agreement = |by: isize| (start..end).filter(|&x| agrees(x, by)).count();
        // Cutting a wide character in two is where terminals differ, so no slide may.
        let is_clean =
            |by: isize| !is_tail(&old[if by > 0 { end - by.unsigned_abs() } else { start + by.unsigned_abs() }]);
        let middle = start.midpoint(end);
        let likely = (-FURTHEST..=FURTHEST)
            .filter(|&by| by != 0 && (middle - 2..middle + 2).all(|x| agrees(x, by)) && is_clean(by));
        let Some(by) = likely.max_by_key(|&by| agreement(by)).filter(|&by| agreement(by) >= agreement(0) + WORTHWHILE)
        else {
            return Ok(());
        };
        let count = by.unsigned_abs();
        let (delete_at, insert_at) = if by > 0 { (end - count, start) } else { (start, end - count) };
        for (x, command) in [(delete_at, 'P'), (insert_at, '@')] {
            self.go(Position::new(x as u16, y))?;
            write!(self.out, "\x1b[{count}{command}")?;
        }
        if by > 0 {
            old[start..end].rotate_right(count)
        } else {
            old[start..end].rotate_left(count)
        }
        old[insert_at..insert_at + count].fill(unknown());
        Ok(())
    }

    fn repaint(&mut self, y: u16, old: &[Cell], new: &[Cell]) -> io::Result<()> {
        let mut x = 0;
        while let Some(cell) = new.get(x) {
            let width = 1 + usize::from(new.get(x + 1).is_some_and(is_tail));
            let here = Position::new(x as u16, y);
            // Retyping a few cells is cheaper than stepping over them.
            let bridges = self.at == Some(here)
                && self.pen == Some(pen_of(cell))
                && (x..new.len().min(x + 3)).any(|near| old[near] != new[near]);
            if old[x..x + width] == new[x..x + width] && !bridges {
                x += width;
                continue;
            }
            self.go(here)?;
            self.dip(pen_of(cell))?;
            let is_bare = cell.symbol() == " " && cell.bg == Color::Reset && cell.modifier.is_empty();
            let blanks = if is_bare { new[x..].iter().take_while(|other| *other == cell).count() } else { 0 };
            if blanks >= LONG_BLANK {
                write!(self.out, "\x1b[{blanks}X")?;
                x += blanks;
                continue;
            }
            self.out.write_all(cell.symbol().as_bytes())?;
            x += width;
            // Terminals disagree about the width of emoji and combined characters, and about the last column.
            let is_simple = cell.symbol().len() <= 3 && x < new.len();
            self.at = is_simple.then_some(Position::new(x as u16, y));
        }
        Ok(())
    }

    fn dip(&mut self, pen: Pen) -> io::Result<()> {
        let previous = self.pen.replace(pen);
        if previous == Some(pen) {
            return Ok(());
        }
        let kept = previous.filter(|(.., modifier)| pen.2.contains(*modifier));
        let (foreground, background, modifier) = kept.unwrap_or((Color::Reset, Color::Reset, Modifier::empty()));
        let mut codes: Vec<String> = kept.is_none().then(|| "0".to_owned()).into_iter().collect();
        codes.extend(
            MODIFIERS.iter().filter(|(one, _)| (pen.2 - modifier).contains(*one)).map(|(_, code)| code.to_string()),
        );
        codes.extend((pen.0 != foreground).then(|| colour_code(pen.0, 30)));
        codes.extend((pen.1 != background).then(|| colour_code(pen.1, 40)));
        write!(self.out, "\x1b[{}m", codes.join(";"))
    }
}

fn pen_of(cell: &Cell) -> Pen {
    (cell.fg, cell.bg, cell.modifier)
}

/// `base` is 30 for a foreground and 40 for a background.
fn colour_code(colour: Color, base: usize) -> String {
    match (colour, BASIC.iter().position(|basic| *basic == colour)) {
        (_, Some(index)) => (base + index % 8 + 60 * (index / 8)).to_string(),
        (Color::Indexed(index), _) => format!("{};5;{index}", base + 8),
        (Color::Rgb(red, green, blue), _) => format!("{};2;{red};{green};{blue}", base + 8),
        _ => (base + 9).to_string(),
    }
}
