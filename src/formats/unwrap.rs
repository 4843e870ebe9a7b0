//! Joins hard-wrapped lines, since in a book every line break ends a paragraph.

use unicode_width::UnicodeWidthStr;

use super::heading::Heading;
use crate::prose::is_ideograph;

/// Nobody wraps wider than this.
const WIDEST: usize = 132;
const FEWEST_LINES: usize = 6;

/// How a source is wrapped.
#[derive(Debug, Clone, Copy)]
pub struct Wrap {
    /// A line at least this wide was broken by the margin and not by the author.
    full: usize,
    blank_between_paragraphs: bool,
}

fn ends_sentence(line: &str) -> bool {
    line.ends_with(['.', '!', '?', '"', '\'', '”', '’', '。', '！', '？', '…', '」', '』', '．', '：', ':'])
}

fn indent(line: &str) -> usize {
    line[..line.len() - line.trim_start().len()].width()
}

impl Wrap {
    /// Wrapped text has many lines of nearly one width that stop in mid-sentence.
    pub fn detect(lines: &[&str]) -> Option<Self> {
        let pairs: Vec<(&str, bool)> =
            lines.windows(2).filter(|pair| !pair[0].is_empty()).map(|pair| (pair[0], pair[1].is_empty())).collect();
        let sample: Vec<_> = pairs
            .iter()
            .step_by(1 + pairs.len() / 4000)
            .map(|&(line, before_blank)| (line.width(), ends_sentence(line), before_blank))
            .collect();
        let mut widths: Vec<usize> = sample.iter().map(|&(width, ..)| width).collect();
        widths.sort_unstable();
        let margin = *widths
            .get(widths.len() * 9 / 10)
            .filter(|&&margin| (40..=WIDEST).contains(&margin) && widths.len() >= FEWEST_LINES)?;
        let is_full = |width: usize| width * 100 >= margin * 82;
        let broken =
            sample.iter().filter(|&&(width, ends, before_blank)| is_full(width) && !ends && !before_blank).count();
        let short = || sample.iter().filter(|&&(width, ..)| !is_full(width));
        let blank_between_paragraphs =
            short().filter(|&&(.., before_blank)| before_blank).count() * 2 > short().count();
        (broken * 5 >= sample.len()).then_some(Self {
            full: margin * if blank_between_paragraphs { 60 } else { 82 } / 100,
            blank_between_paragraphs,
        })
    }

    pub fn breaks_sentence(self, line: &str) -> bool {
        line.width() >= self.full && !ends_sentence(line) && super::heading::read(line).is_none()
    }

    fn continues(self, line: &str, next: &str) -> bool {
        let mid_sentence = !ends_sentence(line) && next.starts_with(char::is_lowercase);
        // Without blank lines, an indent or a quote after a full stop is all that marks a paragraph.
        let opens = !self.blank_between_paragraphs
            && (indent(next) > indent(line)
                || (ends_sentence(line) && next.trim_start().starts_with(['“', '"', '「'])));
        mid_sentence || (line.width() >= self.full && !opens)
    }
}

/// The lines as paragraphs with a blank line between them and no indent.
pub fn paragraphs(lines: &[&str], headings: &[Option<Heading>], wrap: Option<Wrap>) -> String {
    let mut out = String::new();
    let last = lines.iter().rposition(|line| !line.is_empty());
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_empty()) {
        let previous = index.checked_sub(1).map(|index| lines[index]).filter(|previous| !previous.is_empty());
        let text = line.trim_start();
        if wrap.zip(previous).is_some_and(|(wrap, previous)| wrap.continues(previous, line)) {
            let is_wide = |c: char| {
                is_ideograph(c) || ('\u{3000}'..='\u{303f}').contains(&c) || ('\u{ff00}'..='\u{ffef}').contains(&c)
            };
            if !(out.ends_with(is_wide) || text.starts_with(is_wide)) {
                out.push(' ');
            }
        } else {
            if !out.is_empty() {
                out.push_str("\n\n");
            }
            // The next volume's title is no part of this chapter's prose.
            if Some(index) == last && headings[index] == Some(Heading::Volume) && !text.starts_with('#') {
                out.push_str("## ");
            }
        }
        out.push_str(text);
    }
    if !out.is_empty() {
        out.push('\n');
    }
    out
}
