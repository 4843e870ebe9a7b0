//! What stands in a chapter and is not story: the author's note, and the text that sites add.

use crate::prose::{Key, narrow};

const NOTE_MARKS: [&str; 11] = [
    "作者有话说",
    "作者有话要说",
    "作者的话",
    "作者有話說",
    "作者有話要說",
    "作者的話",
    "author's note",
    "author’s note",
    "authors note",
    "a/n",
    "author note",
];
const WHOLE_LINES: [&str; 20] = [
    "上一页",
    "下一页",
    "前一页",
    "后一页",
    "上一章",
    "下一章",
    "回目录",
    "回首页",
    "返回目录",
    "返回书页",
    "加入书签",
    "本章完",
    "未完待续",
    "上一頁",
    "下一頁",
    "回目錄",
    "previous chapter",
    "next chapter",
    "table of contents",
    "advertisement",
];
const OPENINGS: [&str; 7] = ["更新时间:", "更新時間:", "本章字数:", "本站", "请记住本", "請記住本", "作品仅供读者预览"];
const ADVERTS: [&str; 8] =
    ["最新章节", "最新章節", "手机阅读", "免费阅读", "小说网", "首发", "电子书", "read the latest"];
/// A site's line is shorter than this, in bytes, and a note is in the last this many paragraphs.
const LONGEST_LINE: usize = 400;
const LONGEST_NOTE: usize = 30;

fn folded(line: &str) -> String {
    line.trim().chars().map(narrow).collect::<String>().to_lowercase()
}

pub fn is_site_text(line: &str) -> bool {
    if line.len() > LONGEST_LINE || line.trim_start().starts_with(['“', '"', '「', '‘']) {
        return false;
    }
    let line = folded(line);
    let mut parts = line.split(['|', '·', '/']).map(|part| part.trim_matches(|c: char| !c.is_alphanumeric()));
    let has_address = ["www.", "http://", "https://"].iter().any(|mark| line.contains(mark));
    parts.all(|part| WHOLE_LINES.contains(&part))
        || OPENINGS.iter().any(|opening| line.starts_with(opening))
        || (line.starts_with("首页|") && line.matches('|').count() > 3)
        || (has_address && ADVERTS.iter().any(|word| line.contains(word)))
}

fn opens_note(line: &str) -> bool {
    let head = folded(&line[..line.floor_char_boundary(60)]);
    let head = head.trim_start_matches(|c: char| !c.is_alphanumeric());
    let is_marked = |mark: &&str| {
        head.strip_prefix(mark).is_some_and(|rest| {
            rest.trim_start_matches(['*', '】', ']']).chars().next().is_none_or(|c| ":-—".contains(c))
        })
    };
    NOTE_MARKS.iter().any(is_marked)
}

/// A chapter's paragraphs as its story, and the rest. A note at the end runs to the end, and one at
/// the start is a single paragraph. A note anywhere else might swallow story, and is left alone.
pub(super) fn split(heading: &str, body: String) -> (String, String) {
    let lines: Vec<&str> = body.lines().filter(|line| !line.is_empty()).collect();
    let late = lines.len().saturating_sub(LONGEST_NOTE).max(lines.len() / 2).max(1);
    let note = (late..lines.len()).find(|&at| opens_note(lines[at])).unwrap_or(lines.len());
    let is_echo = |at: usize, line: &str| {
        at < 12 && line.len() < LONGEST_LINE && super::is_chapter_heading(heading) && Key::of(line) == Key::of(heading)
    };
    let is_aside = |at: usize, line: &str| {
        (at >= note && !line.starts_with('#'))
            || (at == 0 && lines.len() > 1 && opens_note(line))
            || is_site_text(line)
            || is_echo(at, line)
    };
    let (asides, story): (Vec<_>, Vec<_>) = lines.iter().enumerate().partition(|(at, line)| is_aside(*at, line));
    let text =
        |lines: Vec<(usize, &&str)>| lines.iter().map(|(_, line)| format!("{line}\n")).collect::<Vec<_>>().join("\n");
    if asides.is_empty() { (body.clone(), String::new()) } else { (text(story), text(asides)) }
}

/// Of a chapter's asides, the author's own words.
pub fn authors<'a>(asides: &'a str, heading: &str) -> impl Iterator<Item = &'a str> {
    let heading = Key::of(heading);
    asides.lines().filter(move |line| !line.trim().is_empty() && !is_site_text(line) && Key::of(line) != heading)
}
