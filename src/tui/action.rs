//! The one table of actions. Keymaps, the footer, the help, the menu and the palette all read it.

use crate::message::Message;

crate::named_enum! {
    /// How the help arranges actions.
    pub enum Group {
        Review = "review",
        Diff = "diff",
        Write = "write",
        Run = "run",
        Assist = "assist",
        Story = "story",
        Prose = "prose",
        Look = "look",
        Book = "book",
        Shelf = "shelf",
        Typing = "typing",
        General = "general",
        /// Too small to be worth a place in the palette or the menu.
        Motion = "motion",
    }
}

macro_rules! actions {
    ($($group:ident { $($action:ident = $id:literal),+ $(,)? })+) => {
        crate::named_enum! {
            /// In the order that menus and the footer offer them.
            pub enum Action { $($($action = $id),+),+ }
        }

        impl Action {
            pub fn group(self) -> Group {
                match self {
                    $($(Self::$action)|+ => Group::$group),+
                }
            }
        }
    };
}

actions! {
    Review {
        Apply = "apply",
        Accept = "accept",
        Approve = "approve",
        Unlock = "unlock",
        Keep = "keep",
        Retry = "retry",
        Discard = "discard",
        Reject = "reject",
        Restore = "restore",
        Mark = "mark",
        MarkAll = "mark_all",
        Undo = "undo",
        GoToNext = "go_to_next",
    }
    Diff {
        ToggleHunk = "toggle_hunk",
        EditHunk = "edit_hunk",
        NextHunk = "next_hunk",
        PreviousHunk = "previous_hunk",
        SideBySide = "side_by_side",
        Unfold = "unfold",
    }
    Write {
        Edit = "edit",
        EditOutside = "edit_outside",
        WriteNext = "write_next",
        NewFile = "new_file",
        Propose = "propose",
        FocusMode = "focus_mode",
        Copy = "copy",
    }
    Run {
        Run = "run",
        RunWith = "run_with",
        Stop = "stop",
        WatchRun = "watch_run",
        Spending = "spending",
        ConnectModel = "connect_model",
    }
    Assist {
        FileReply = "file_reply",
        SendBack = "send_back",
        Continue = "continue",
        Ask = "ask",
        Talk = "talk",
        Revise = "revise",
        Polish = "polish",
        Proofread = "proofread",
        Review = "review",
        ShowReview = "show_review",
        Steer = "steer",
    }
    Story {
        Canon = "canon",
        Settle = "settle",
        Skip = "skip",
        Correct = "correct",
        Strike = "strike",
        Search = "search",
        Ledger = "ledger",
        Record = "record",
        Refresh = "refresh",
        State = "state",
        Timeline = "timeline",
        Threads = "threads",
        Cast = "cast",
        World = "world",
        Changes = "changes",
        Health = "health",
        Debt = "debt",
        Stages = "stages",
        Upkeep = "upkeep",
        Backfill = "backfill",
        Digest = "digest",
        Develop = "develop",
        Expand = "expand",
    }
    Prose {
        Waive = "waive",
        RemoveReference = "remove_reference",
        AddReference = "add_reference",
        Style = "style",
        Habits = "habits",
        Opening = "opening",
        Pin = "pin",
        AddSample = "add_sample",
        Mute = "mute",
        Reviews = "reviews",
        Library = "library",
        Compare = "compare",
    }
    Look {
        NextFinding = "next_finding",
        ShowCard = "show_card",
        Versions = "versions",
        Attempts = "attempts",
        Briefing = "briefing",
        HeatMap = "heat_map",
        Log = "log",
        Doctor = "doctor",
    }
    Book {
        Publish = "publish",
        Export = "export",
        Backup = "backup",
        ReadAloud = "read_aloud",
        ReadNext = "read_next",
        StopReading = "stop_reading",
        RecordAudio = "record_audio",
        InsertChapter = "insert_chapter",
        SplitChapter = "split_chapter",
        MergeChapter = "merge_chapter",
        MoveChapter = "move_chapter",
        DeleteChapter = "delete_chapter",
        RenameCharacter = "rename_character",
        ImportChapters = "import_chapters",
        ImportLorebook = "import_lorebook",
        ExportLorebook = "export_lorebook",
    }
    Shelf {
        NewBook = "new_book",
        ImportBook = "import_book",
        Demo = "demo",
        Filter = "filter",
        RenameBook = "rename_book",
        CloneBook = "clone_book",
        RemoveBook = "remove_book",
        BringBack = "bring_back",
    }
    Typing {
        Close = "close",
        Save = "save",
        UndoTyping = "undo_typing",
        RedoTyping = "redo_typing",
        Find = "find",
        FindNext = "find_next",
        FindPrevious = "find_previous",
        Replace = "replace",
        Select = "select",
        SelectAll = "select_all",
        Cut = "cut",
        Paste = "paste",
    }
    General {
        Menu = "menu",
        Palette = "palette",
        Help = "help",
        Bookshelf = "bookshelf",
        Theme = "theme",
        Keymap = "keymap",
        Language = "language",
        DailyGoal = "daily_goal",
        Suspend = "suspend",
        Quit = "quit",
    }
    Motion {
        Confirm = "confirm",
        Back = "back",
        NextPane = "next_pane",
        PreviousPane = "previous_pane",
        Up = "up",
        Down = "down",
        Left = "left",
        Right = "right",
        PageUp = "page_up",
        PageDown = "page_down",
        Top = "top",
        Bottom = "bottom",
        WordLeft = "word_left",
        WordRight = "word_right",
        RowStart = "row_start",
        RowEnd = "row_end",
        Newline = "newline",
        Backspace = "backspace",
        Delete = "delete",
        DeleteWord = "delete_word",
        DeleteToEnd = "delete_to_end",
        DeleteParagraph = "delete_paragraph",
        InsertMode = "insert_mode",
        Append = "append",
        OpenBelow = "open_below",
        NormalMode = "normal_mode",
    }
}

impl Action {
    /// A word or two, for the footer.
    pub fn name(self) -> Message {
        Message::named("action", self.id())
    }

    /// A phrase, for the palette and the help.
    pub fn description(self) -> Message {
        Message::named("describe", self.id())
    }

    /// Where a movement takes the selection in a list of `count`, of which `page` show at once.
    pub fn step(self, from: usize, count: usize, page: usize) -> Option<usize> {
        let to = match self {
            Self::Up => from.saturating_sub(1),
            Self::Down => from + 1,
            Self::PageUp => from.saturating_sub(page),
            Self::PageDown => from + page,
            Self::Top => 0,
            Self::Bottom => usize::MAX,
            _ => return None,
        };
        Some(to.min(count.saturating_sub(1)))
    }
}
