//! Proof that the author is acting. Runs never hold it.

crate::named_enum! {
    /// How the author's word reached us.
    pub enum Channel {
        Terminal = "terminal",
        Workstation = "workstation",
        Script = "script",
    }
}

#[derive(Debug, Clone)]
pub struct Author {
    channel: Channel,
    is_sure: bool,
}

impl Author {
    /// Only `main.rs` may call this, which `clippy.toml` enforces.
    pub fn claim(channel: Channel) -> Self {
        Self { channel, is_sure: false }
    }

    /// The same author, having agreed that published chapters may change.
    #[must_use]
    pub fn sure(&self) -> Self {
        Self { is_sure: true, ..*self }
    }

    pub fn is_sure(&self) -> bool {
        self.is_sure
    }

    pub fn channel(&self) -> Channel {
        self.channel
    }

    pub fn grant_card_approval(&self) -> CardGrant {
        CardGrant { channel: self.channel }
    }
}

/// Lets one run approve cards, and nothing else.
#[derive(Debug, Clone)]
pub struct CardGrant {
    channel: Channel,
}

impl CardGrant {
    pub fn channel(&self) -> Channel {
        self.channel
    }
}
