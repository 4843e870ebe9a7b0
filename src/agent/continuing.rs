//! Asking for prose: a reply that is cut short is continued, and what is not prose is taken off.

use super::session::Session;
use crate::formats::is_chapter_heading;
use crate::gate::{Chain, Rule};
use crate::message::Result;
use crate::model::{Finish, Reply, strip_fences};
use crate::msg;
use crate::plan::briefing::Briefing;
use crate::plan::edits;
use crate::plan::prompt::Prompt;
use crate::prose::{self, Language, LineKind, Quotable, diff};
use crate::store::Spool;
use crate::story::{ChapterId, Usage, Window};

const CONTINUATIONS: usize = 8;
/// Continuing ends once this many have each added less than `PROGRESS` bytes.
const FRUITLESS: usize = 2;
const PROGRESS: usize = 200;
/// A shared run of this many bytes at a seam is the model repeating itself.
const OVERLAP: usize = 12;

/// Room for about three times the longest chapter.
pub(super) fn longest_reply(window: Window, language: Language) -> usize {
    (window.max as usize * language.pick(6, 3) * 3).clamp(6 << 10, 4 << 20)
}

pub(super) struct Asking<'a> {
    pub chain: &'a Chain<'a>,
    pub briefing: &'a Briefing<'a>,
    pub prompt: &'a Prompt,
    pub attempt: usize,
    pub most_bytes: usize,
}

impl Asking<'_> {
    /// `begun` is what an earlier job had of the reply, and is not in `spool`.
    pub async fn reply(&self, session: &mut Session<'_>, spool: &mut Spool, begun: &str) -> Result<Reply> {
        let (id, language, mut fruitless) = (self.briefing.id, self.briefing.language, 0);
        let mut reply = Reply { text: begun.to_owned(), finish: Finish::Limit, usage: Usage::default() };
        for round in 0..=CONTINUATIONS {
            let (so_far, room) = (&reply.text, self.most_bytes.saturating_sub(reply.text.len()));
            let has_begun = !so_far.trim().is_empty();
            let prompt = if has_begun { self.prompt.continued(self.briefing, so_far)? } else { self.prompt.clone() };
            has_begun.then(|| session.journal.note(msg!("run.continuing", chapter = id)));
            let more = session.ask(&prompt, self.attempt + round, spool, room).await?;
            let (text, finish) = match has_begun {
                false => (more.text, more.finish),
                true => {
                    let added = tidied(self.chain, id, &more.text)?;
                    match joined(so_far, &added, language) {
                        Some(text) => (text, more.finish),
                        // Told again from the start and to the end, it is the whole reply.
                        None if more.finish == Finish::Complete && added.len() > so_far.len() => (added, more.finish),
                        None => (so_far.clone(), Finish::Limit),
                    }
                }
            };
            // A dropped connection says nothing of whether the model has more to write.
            fruitless +=
                usize::from(round > 0 && text.len() < so_far.len() + PROGRESS && !matches!(finish, Finish::Cut(_)));
            if let Some(spooled) = text.strip_prefix(begun).filter(|_| has_begun) {
                spool.rewrite(spooled)?;
            }
            reply = Reply { text, finish, usage: more.usage };
            // A limit that thinking alone has used up would be used up again.
            let is_spent = reply.finish == Finish::Limit && reply.text.trim().is_empty();
            if !matches!(reply.finish, Finish::Limit | Finish::Cut(_)) || is_spent || fruitless == FRUITLESS {
                break;
            }
        }
        Ok(reply)
    }
}

/// The text without chatter at its ends, which must not be spliced into the middle of a chapter.
pub(super) fn tidied(chain: &Chain<'_>, id: ChapterId, text: &str) -> Result<String> {
    let mut report = chain.check_candidate(id, text)?;
    report.findings.retain(|finding| finding.rule == Rule::ModelChatter);
    let deletions = edits::deletions(&report, text);
    Ok(if deletions.is_empty() { text.to_owned() } else { diff::apply(text, &deletions).trim_end().to_owned() })
}

/// A reply's paragraphs, without the heading that models add though asked not to, and without the
/// unfenced reasoning in another language that some put before it.
pub(super) fn body_of(reply: &str, title: &str, language: Language) -> String {
    let reply = strip_fences(reply);
    let is_heading = |line: &prose::Line| {
        let text = line.span.of(&reply);
        line.kind == LineKind::Heading
            || is_chapter_heading(text)
            || (!title.is_empty() && text.trim_matches(['*', ' ']).eq_ignore_ascii_case(title))
    };
    let lines: Vec<_> = prose::lines(&reply).collect();
    let is_own = |line: &prose::Line| {
        let text = line.span.of(&reply);
        text.contains(char::is_alphabetic) && Language::of(text) == language
    };
    // A reply that is in the other language throughout is left for the gates to show.
    let foreign = lines.iter().rposition(|line| line.kind == LineKind::Prose).filter(|&last| is_own(&lines[last]));
    let start = foreign.and_then(|_| lines.iter().position(is_own)).unwrap_or(0);
    let start = if lines[..start].iter().map(|line| line.span.range().len()).sum::<usize>() > 80 { start } else { 0 };
    let body = lines[start..].iter().enumerate().filter(|(index, line)| *index > 1 || !is_heading(line));
    body.map(|(_, line)| line.span.of(&reply).trim_start()).collect::<Vec<_>>().join("\n\n") + "\n"
}

/// A cut reply and its continuation, without what the model said twice. Nothing if the
/// continuation mostly tells the first part again in other words.
pub(super) fn joined(first: &str, more: &str, language: Language) -> Option<String> {
    let rest = more.trim_start();
    let opening = &rest[..rest.floor_char_boundary(OVERLAP * 3)];
    // Starting again from an earlier sentence replaces everything from there.
    if let Some(at) = first.rfind(opening).filter(|_| opening.len() >= OVERLAP * 2) {
        return (at + rest.len() >= first.len()).then(|| format!("{}{rest}", &first[..at]));
    }
    let (told, retold, run) = (Quotable::new(first), Quotable::new(rest), language.pick(4, 6));
    if 2 * retold.shared_with(&told, run) > retold.tokens().min(told.tokens()).max(10 * run) {
        return None;
    }
    let repeated = (OVERLAP..=opening.len())
        .rev()
        .find(|&size| rest.get(..size).is_some_and(|start| first.trim_end().ends_with(start)));
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let (stump, word) = (
        &first[first.trim_end_matches(is_letter).len()..],
        &more[..more.len() - more.trim_start_matches(is_letter).len()],
    );
    let is_known = |wanted: &str| {
        [first.trim_end_matches(is_letter), &more[word.len()..]]
            .iter()
            .any(|text| text.split(|c| !is_letter(c)).any(|one| one == wanted))
    };
    let is_mid_word = !stump.is_empty() && word.starts_with(char::is_lowercase) && !(is_known(stump) || is_known(word));
    Some(match repeated {
        Some(size) => format!("{}{}", first.trim_end(), &rest[size..]),
        None if rest.starts_with('¶') => format!("{first}\n{rest}"),
        None if is_mid_word && word.starts_with(stump) => format!("{first}{}", &more[stump.len()..]),
        None if !stump.is_empty() && !word.is_empty() && is_known(&format!("{stump}{word}")) => {
            format!("{first}{more}")
        }
        None if first.ends_with(char::is_whitespace) || !more.starts_with(char::is_alphanumeric) => {
            format!("{first}{more}")
        }
        None => format!("{first}{}{more}", language.space()),
    })
}
