//! Copies that are alike, as most are behind an outage, kept with their records in a sixth of the memory.

use super::*;
use crate::engine::ledger::{Ledger, Record};
use crate::engine::pool::Stamped;
use std::collections::VecDeque;

/// Each is all that is left of its message, so nothing can miss the record while it is out of the ledger.
#[derive(Clone, Debug, Default)]
pub struct Series {
    first: Option<Box<(Entry, Record)>>,
    members: Vec<Member>,
}

#[derive(Clone, Copy, Debug)]
struct Member {
    /// Than the first's.
    messages_later: i32,
    copies_later: u32,
    sent: Time,
    expires: Time,
}

impl Member {
    #[inline(always)]
    fn number(&self, first: &Record) -> u64 {
        first.stamp().0.wrapping_add_signed(self.messages_later.into())
    }

    #[inline(always)]
    fn entry(&self, first: &Entry, record: RecordId) -> Entry {
        Entry { record, copy: first.copy + u64::from(self.copies_later), expires: self.expires, ..first.share() }
    }
}

impl Entry {
    /// Whether they differ in nothing but their records, numbers and lifetimes.
    #[inline(always)]
    fn is_like(&self, other: &Self) -> bool {
        let rest = |it: &Self| (it.envelope.as_ref().map(Rc::as_ptr), it.deliveries);
        rest(self) == rest(other)
            && match (&self.payload, &other.payload) {
                (Some(own), Some(other)) => own.is_shared_with(other),
                (own, other) => own.is_none() && other.is_none(),
            }
    }
}

impl Series {
    pub fn with_capacity(members: usize) -> Self {
        Self { first: None, members: Vec::with_capacity(members) }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn shrink_to_fit(&mut self) {
        self.members.shrink_to_fit();
    }

    /// Returns whether the copy fits. If so, it has taken the copy's place and its record's.
    #[inline(always)]
    pub fn absorb(&mut self, entry: &Entry, ledger: &mut Ledger) -> bool {
        let record = &*ledger.record_mut(entry.record);
        if !record.has_one_user() {
            return false;
        }
        let (first, first_record) = &**self.first.get_or_insert_with(|| begin(entry, record));
        let (number, sent) = record.stamp();
        if let Ok(messages_later) = i32::try_from(number.wrapping_sub(first_record.stamp().0).cast_signed())
            && let Ok(copies_later) = u32::try_from(entry.copy.wrapping_sub(first.copy))
            && (messages_later >= 0 || !record.is_held())
            && entry.is_like(first)
            && record.is_like(first_record)
        {
            self.members.push(Member { messages_later, copies_later, sent, expires: entry.expires });
            ledger.put_away(entry.record);
            return true;
        }
        false
    }

    /// Gives each its record back, and puts it in the line.
    #[inline(never)]
    pub fn restore(self, line: &mut VecDeque<Entry>, ledger: &mut Ledger) {
        let Some((first, record)) = self.first.as_deref() else { return };
        line.extend(self.members.iter().map(
            #[inline(always)]
            |it| it.entry(first, ledger.restore(record, (it.number(record), it.sent))),
        ));
    }

    /// Each with its message's number, and with no record.
    pub fn iter(&self) -> impl Iterator<Item = (u64, Entry)> {
        self.first.as_deref().into_iter().flat_map(|(first, record)| {
            self.members.iter().map(|it| (it.number(record), it.entry(first, RecordId::default())))
        })
    }

    pub fn expiries(&self) -> impl Iterator<Item = Time> {
        self.members.iter().map(|it| it.expires)
    }

    /// If they are held, no member's has a lower number.
    pub fn first_record(&self) -> Option<&Record> {
        self.first.as_deref().map(|it| &it.1)
    }
}

#[cold]
fn begin(entry: &Entry, record: &Record) -> Box<(Entry, Record)> {
    Box::new((entry.clone(), record.clone()))
}
