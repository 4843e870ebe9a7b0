//! Chooses headings by the sequence that they form over the whole file.

use std::collections::{BTreeMap, HashMap};

use super::heading::{self, Form, Heading};
use crate::message::Message;
use crate::msg;
use crate::story::ChapterId;

/// A line that might head a chapter.
#[derive(Debug, Clone, Copy)]
struct Candidate {
    line: usize,
    number: u32,
}

pub struct Split {
    /// Each chapter's heading line, in order.
    pub starts: Vec<(usize, ChapterId)>,
    pub doubts: Vec<Message>,
}

struct Lines<'a> {
    text: &'a [&'a str],
    headings: &'a [Option<Heading>],
    /// How many bytes of prose stand before each line.
    prose_before: Vec<usize>,
}

/// Bare numbers head chapters only if this much stands under each, on average. Lists have less.
const BARE_BODY: usize = 400;

pub fn split(text: &[&str], headings: &[Option<Heading>]) -> Split {
    let sizes = text.iter().zip(headings).map(|(line, heading)| if heading.is_some() { 0 } else { line.trim().len() });
    let prose_before = [0]
        .into_iter()
        .chain(sizes)
        .scan(0, |total, size| {
            *total += size;
            Some(*total)
        })
        .collect();
    let lines = Lines { text, headings, prose_before };
    let chains = lines.candidates().into_iter().map(|(form, all)| {
        let all = lines.without_contents(all);
        let chain = longest_chain(&all, form);
        (lines.weight(form, &chain), chain, all)
    });
    let Some((_, chain, all)) = chains.filter(|(weight, ..)| *weight > 0).rev().max_by_key(|(weight, ..)| *weight)
    else {
        return Split { starts: Vec::new(), doubts: Vec::new() };
    };
    let mut split = lines.number(&chain, &all);
    lines.add_lettered(&mut split, &all);
    split
}

/// Numbers for headings in order, from `first`. Prologues and the like take letters.
pub fn counted(headings: impl Iterator<Item = Option<Heading>>, first: u32) -> Vec<ChapterId> {
    let mut last = ChapterId::numbered(first.saturating_sub(1));
    let next = |heading| {
        let is_extra = matches!(heading, Some(Heading::Opener | Heading::Later));
        last = last.next_lettered().filter(|_| is_extra).unwrap_or(last.next());
        last
    };
    headings.map(next).collect()
}

impl Lines<'_> {
    fn prose_between(&self, from: usize, to: usize) -> usize {
        self.prose_before[to] - self.prose_before[from]
    }

    fn candidates(&self) -> BTreeMap<Form, Vec<Candidate>> {
        let mut found = BTreeMap::<Form, Vec<Candidate>>::new();
        for (line, (text, heading)) in self.text.iter().zip(self.headings).enumerate() {
            if let Some(Heading::Numbered(form, number, _)) = *heading {
                found.entry(form).or_default().push(Candidate { line, number });
            } else if heading.is_none() && text.starts_with('#') && !heading::words(text).is_empty() {
                let same_level =
                    found.entry(Form::Markdown(text.len() - text.trim_start_matches('#').len())).or_default();
                same_level.push(Candidate { line, number: same_level.len() as u32 + 1 });
            }
        }
        found
    }

    /// A contents list is a run of headings with no prose between them whose numbers come again.
    fn without_contents(&self, all: Vec<Candidate>) -> Vec<Candidate> {
        let mut uses = HashMap::<u32, usize>::new();
        all.iter().for_each(|candidate| *uses.entry(candidate.number).or_default() += 1);
        // A long title spills onto a second line, which is still far less than a chapter.
        let spill = (self.prose_between(0, self.text.len()) / all.len().max(1) / 20).min(200);
        let runs =
            all.chunk_by(|one, next| next.number > one.number && self.prose_between(one.line, next.line) <= spill);
        runs.filter(|run| run.len() < 2 || run.iter().any(|candidate| uses[&candidate.number] < 2))
            .flatten()
            .copied()
            .collect()
    }

    /// How much of a book a chain explains. A word such as "Chapter" outweighs any number of sections.
    fn weight(&self, form: Form, chain: &[Candidate]) -> usize {
        let ends = chain.iter().skip(1).map(|next| next.line).chain([self.text.len()]);
        let mut bodies: Vec<usize> =
            chain.iter().zip(ends).map(|(candidate, end)| self.prose_between(candidate.line, end)).collect();
        bodies.sort_unstable();
        let usual = bodies.get(bodies.len().saturating_sub(1) / 2).copied().unwrap_or(0);
        let covers_most = bodies.iter().sum::<usize>() * 2 > self.prose_between(0, self.text.len());
        match form {
            _ if usual == 0
                || chain.iter().filter(|candidate| self.echoes_title(candidate.line)).count() * 2 > chain.len() =>
            {
                0
            }
            Form::Counted('节' | '節') => chain.len() * 100,
            Form::Counted(_) | Form::Chapter if chain.len() > 1 && covers_most => chain.len() * 10_000,
            Form::Counted(_) | Form::Chapter => chain.len(),
            Form::Bare(_)
                if usual < BARE_BODY && !chain.iter().all(|candidate| self.text[candidate.line].starts_with('#')) =>
            {
                0
            }
            Form::Bare(_) | Form::Markdown(_) => {
                if chain.len() > 1 && covers_most {
                    chain.len()
                } else {
                    0
                }
            }
        }
    }

    /// Whether the line only repeats, with a number, the marked title just above it.
    fn echoes_title(&self, line: usize) -> bool {
        let above = (0..line).rfind(|&above| !self.text[above].trim().is_empty());
        let title = above.filter(|&above| self.text[above].starts_with('#') && self.headings[above].is_none());
        title
            .map(|above| self.title(above))
            .is_some_and(|title| !title.is_empty() && self.title(line).ends_with(&title))
    }

    fn title(&self, line: usize) -> String {
        self.text[line].chars().filter(|c| c.is_alphanumeric()).collect()
    }

    /// Files keep the headings' numbers, and count on where those restart.
    fn number(&self, chain: &[Candidate], all: &[Candidate]) -> Split {
        let mut split = Split { starts: Vec::new(), doubts: Vec::new() };
        let mut offset = 0;
        for (index, candidate) in chain.iter().enumerate() {
            if let Some(previous) = index.checked_sub(1).map(|index| chain[index]) {
                let between = &all[all.partition_point(|other| other.line <= previous.line)
                    ..all.partition_point(|other| other.line < candidate.line)];
                let strays: Vec<_> =
                    between.iter().filter(|stray| self.title(stray.line) != self.title(previous.line)).collect();
                let missing = previous.number + 1..candidate.number;
                if candidate.number <= previous.number {
                    offset += previous.number;
                } else if strays.len() == missing.len() {
                    for (stray, number) in strays.into_iter().zip(missing) {
                        split.starts.push((stray.line, ChapterId::numbered(offset + number)));
                        split.doubts.push(msg!("import.misnumbered", line = stray.line + 1, chapter = offset + number));
                    }
                } else if !missing.is_empty() {
                    split.doubts.push(msg!(
                        "import.gap",
                        from = previous.number,
                        to = candidate.number,
                        line = candidate.line + 1
                    ));
                }
            }
            let id = ChapterId::numbered(offset + candidate.number);
            split.starts.push((candidate.line, id.next_lettered().filter(|_| id.number() == 0).unwrap_or(id)));
        }
        split
    }

    /// Prologues, interludes and epilogues, and a number used twice for different chapters.
    fn add_lettered(&self, split: &mut Split, all: &[Candidate]) {
        let numbered: BTreeMap<usize, ChapterId> = split.starts.drain(..).collect();
        let Some((&first, _)) = numbered.first_key_value() else { return };
        let next_heading = |line: usize| {
            (line + 1..self.text.len()).find(|&next| self.headings[next].is_some()).unwrap_or(self.text.len())
        };
        let has_body = |line: usize| self.prose_between(line, next_heading(line)) > 0;
        let opener = (0..first).rfind(|&line| self.headings[line] == Some(Heading::Opener) && has_body(line));
        let mut last = (first, ChapterId::numbered(0));
        for (line, heading) in
            self.headings.iter().enumerate().filter(|(line, heading)| heading.is_some() || numbered.contains_key(line))
        {
            let stray = line > first
                && !numbered.contains_key(&line)
                && all.binary_search_by_key(&line, |candidate| candidate.line).is_ok();
            let twin = match (heading, self.headings[last.0]) {
                (Some(Heading::Numbered(form, number, _)), Some(Heading::Numbered(_, previous, _))) => {
                    stray && !matches!(form, Form::Bare(_)) && *number == previous
                }
                _ => false,
            };
            let twin = twin && self.title(line) != self.title(last.0) && self.prose_between(last.0, line) >= BARE_BODY;
            let named =
                Some(line) == opener || (line > first && matches!(heading, Some(Heading::Opener | Heading::Later)));
            let lettered = last.1.next_lettered().filter(|_| (named || twin) && has_body(line));
            // A chapter 0 takes the letter after any prologue.
            let own =
                numbered.get(&line).and_then(|&id| if id.is_lettered() { last.1.next_lettered() } else { Some(id) });
            match own.or(lettered) {
                Some(id) => {
                    split.doubts.extend(twin.then(|| msg!("import.twin", line = line + 1, chapter = id)));
                    last = (line, id);
                    split.starts.push(last);
                }
                None if stray && !matches!(heading, Some(Heading::Numbered(Form::Bare(_), ..))) => {
                    split.doubts.push(msg!(
                        "import.kept_as_text",
                        line = line + 1,
                        text = crate::prose::excerpt(self.text[line], 30)
                    ));
                }
                None => {}
            }
        }
    }
}

/// The run of candidates whose numbers best follow one another. Earlier lines win ties.
fn longest_chain(all: &[Candidate], form: Form) -> Vec<Candidate> {
    const STEP: i64 = 8;
    const NEAR: u32 = 10;
    let restart = if matches!(form, Form::Bare(_)) { -STEP } else { 1 };
    // For each candidate, its best score and the candidate before it.
    let mut best: Vec<(i64, Option<usize>)> = Vec::with_capacity(all.len());
    let mut by_number = HashMap::<u32, usize>::new();
    let mut leader: Option<usize> = None;
    for (index, candidate) in all.iter().enumerate() {
        let near = (1..=NEAR.min(candidate.number))
            .filter_map(|back| Some((*by_number.get(&(candidate.number - back))?, if back == 1 { STEP } else { 2 })));
        let far = leader.and_then(|leader| match all[leader].number {
            last if candidate.number == 1 && last > 1 => Some((leader, restart)),
            last if candidate.number > last => Some((leader, -STEP / 2)),
            _ => None,
        });
        let options = near.chain(far).map(|(previous, gain)| (best[previous].0 + gain, Some(previous)));
        best.push(options.fold((0, None), |chosen, option| if option.0 > chosen.0 { option } else { chosen }));
        let holder = by_number.entry(candidate.number).or_insert(index);
        if best[index].0 > best[*holder].0 {
            *holder = index;
        }
        if leader.is_none_or(|leader| best[index].0 > best[leader].0) {
            leader = Some(index);
        }
    }
    let mut chain: Vec<_> = std::iter::successors(leader, |&index| best[index].1).map(|index| all[index]).collect();
    chain.reverse();
    chain
}
