//! The spending caps. What a request may cost is set aside before it is sent.

use std::cell::Cell;

use jiff::civil::Date;

use crate::config::{Day, Folders, Limits, Outlay, Price};
use crate::message::Result;
use crate::prose::Tokens;
use crate::story::Usage;
use crate::{failed, refused};

/// What a request needs.
pub(super) struct Need<'a> {
    pub input: Tokens,
    /// It is not sent without room for a reply of this size.
    pub usual: Tokens,
    pub longest: Tokens,
    /// Others are under way, so it can't have all that is left.
    pub is_shared: bool,
    pub price: Option<Price>,
    pub model: &'a str,
}

pub(super) struct Reservation {
    /// The most that the reply may come to.
    pub allowance: Tokens,
    held: Outlay,
    date: Date,
}

pub(super) struct Meter {
    cap: u64,
    /// With what is set aside.
    spent: Cell<f64>,
    limits: Limits,
    folders: Option<Folders>,
}

impl Meter {
    pub fn new(cap: u64, limits: Limits, folders: Option<Folders>) -> Self {
        Self { cap, spent: Cell::new(0.0), limits, folders }
    }

    /// Without a daily limit, a log that can't be kept stops nothing.
    fn day(&self, date: Date) -> Result<Option<Day>> {
        let is_needed = self.limits.daily_tokens.is_some() || self.limits.daily_cost.is_some();
        let day = self.folders.as_ref().map(|folders| Day::open(folders, date)).transpose();
        if is_needed { day } else { Ok(day.ok().flatten()) }
    }

    pub fn reserve(&self, need: &Need<'_>) -> Result<Reservation> {
        let (date, input, usual) = (Day::today(), need.input.count() as f64, need.usual.count() as f64);
        let (mut day, needed) = (self.day(date)?, (need.input + need.usual).count());
        let mut left = self.cap as f64 - self.spent.get() - input;
        if left < usual {
            return Err(refused!("run.capped", cap = self.cap, spent = self.spent.get() as u64, needed = needed));
        }
        let today = day.as_mut().map(Day::total).transpose()?.unwrap_or_default();
        if let Some(limit) = self.limits.daily_tokens {
            left = left.min(limit as f64 - today.tokens - input);
            if left < usual {
                return Err(refused!("run.daily_tokens", limit = limit, spent = today.tokens as u64, needed = needed));
            }
        }
        if let Some(limit) = self.limits.daily_cost {
            let price = need.price.ok_or_else(|| failed!("error.unpriced", model = need.model))?;
            let affordable = ((limit.0 - today.cost) * 1e6 - input * price.input) / price.output.max(f64::MIN_POSITIVE);
            if affordable < usual && price.of(need.input, need.usual).0 > 0.0 {
                return Err(refused!("run.daily_cost", limit = limit, spent = crate::story::Money(today.cost)));
            }
            left = left.min(affordable.max(usual));
        }
        let left = Tokens::counted(left as u64);
        let allowance = if need.is_shared { left.min(need.longest.percent(200)) } else { left };
        let output = if need.is_shared { allowance } else { allowance.min(need.longest) };
        let cost = need.price.map_or(0.0, |price| price.of(need.input, output).0);
        let held = Outlay { tokens: (need.input + output).count() as f64, cost };
        self.spent.set(self.spent.get() + held.tokens);
        day.as_mut().map(|day| day.add(held)).transpose()?;
        Ok(Reservation { allowance, held, date })
    }

    /// Gives back what was not used. If the day's log can't be told, it errs on the safe side.
    pub fn settle(&self, reservation: &Reservation, usage: Usage) {
        let Reservation { held, date, .. } = *reservation;
        let change = Outlay { tokens: usage.tokens() as f64 - held.tokens, cost: usage.cost.0 - held.cost };
        self.spent.set(self.spent.get() + change.tokens);
        self.day(date).ok().flatten().and_then(|mut day| day.add(change).ok());
    }
}
