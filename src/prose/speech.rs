//! The one quote parser: straight, curly, corner and single quotes, mixed as people mix them.

use super::scan::is_letter;
use super::{Span, is_ideograph};

/// Ordered by how surely it is speech.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Voice {
    Narration,
    /// After a quote that its paragraph never closes.
    Unclosed,
    Quoted,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Quotation {
    pub span: Span,
    pub voice: Voice,
    pub spoken: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pair {
    Double,
    Single,
    Corner,
    WhiteCorner,
}

pub(super) struct QuoteTracker<'a> {
    line: &'a str,
    base: usize,
    open: Option<(Pair, usize)>,
    /// A single quote after a letter: a possessive, unless nothing better closes the quotation.
    doubtful_end: Option<usize>,
}

impl<'a> QuoteTracker<'a> {
    pub fn new(line: &'a str, base: usize) -> Self {
        Self { line, base, open: None, doubtful_end: None }
    }

    pub fn see(&mut self, c: char, at: usize, found: &mut Vec<Quotation>) {
        let pair = match c {
            '"' | '“' | '”' | '＂' => Pair::Double,
            '\'' | '‘' | '’' => Pair::Single,
            '「' | '」' => Pair::Corner,
            '『' | '』' => Pair::WhiteCorner,
            _ => return,
        };
        let end = at + c.len_utf8();
        let (before, after) = (self.line[..at].chars().next_back(), self.line[end..].chars().next());
        let may_open = !matches!(c, '”' | '’' | '」' | '』');
        let may_close = !matches!(c, '“' | '‘' | '「' | '『');
        match self.open {
            Some((Pair::Single, _)) if pair == Pair::Single => match before {
                _ if !may_close || after.is_some_and(is_letter) || before.is_some_and(char::is_whitespace) => {}
                Some(letter) if is_letter(letter) => self.doubtful_end = Some(end),
                _ => self.close(end, Voice::Quoted, found),
            },
            // What looked like an opening quote was an elision: 'em, 'tis.
            Some((Pair::Single, start)) if pair == Pair::Double && may_open && !self.leads(start) => {
                self.finish(found);
                self.open = Some((pair, at));
            }
            Some((open, _)) if open == pair && may_close => self.close(end, Voice::Quoted, found),
            None if may_open && !(pair == Pair::Single && before.is_some_and(is_letter)) => {
                self.open = Some((pair, at))
            }
            _ => {}
        }
    }

    pub fn finish(&mut self, found: &mut Vec<Quotation>) {
        match (self.open, self.doubtful_end) {
            (Some(_), Some(end)) => self.close(end, Voice::Quoted, found),
            (Some((Pair::Single, start)), None) if !self.leads(start) => self.open = None,
            _ => self.close(self.line.len(), Voice::Unclosed, found),
        }
    }

    fn leads(&self, start: usize) -> bool {
        self.line[..start].trim_end_matches(['*', '_']).is_empty()
    }

    fn close(&mut self, end: usize, voice: Voice, found: &mut Vec<Quotation>) {
        self.doubtful_end = None;
        let Some((_, start)) = self.open.take() else { return };
        let last_inside = self.line[start..end].chars().rev().skip(1).find(|c| !matches!(c, '*' | '_'));
        let punctuated = last_inside.is_some_and(|c| !is_ideograph(c) && !is_letter(c));
        let introduced = self.line[..start].trim_end().ends_with([':', '：']);
        let spoken = punctuated || introduced || self.leads(start);
        found.push(Quotation { span: Span::new(self.base + start..self.base + end), voice, spoken });
    }
}
