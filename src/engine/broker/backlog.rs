//! A queue's line of copies. Clones share all but its two ends, so that a snapshot of a deep one is cheap.

use super::series::Series;
use super::*;
use crate::engine::ledger::{Ledger, Record};
use std::borrow::Cow;
use std::collections::VecDeque;

const CHUNK: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Backlog {
    /// Empty only if the whole is.
    front: VecDeque<Entry>,
    /// Each with its first expiry.
    middle: VecDeque<(Rc<Chunk>, Time)>,
    back: Chunk,
    len: usize,
}

#[derive(Clone, Debug, Default)]
struct Chunk {
    series: Series,
    /// From the first that does not fit the series.
    rest: Vec<Entry>,
}

impl Chunk {
    #[inline(always)]
    fn len(&self) -> usize {
        self.series.len() + self.rest.len()
    }

    fn first_expiry(&self) -> Time {
        self.series.expiries().chain(self.rest.iter().map(|entry| entry.expires)).fold(NEVER, Time::min)
    }
}

impl Backlog {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.front.is_empty()
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn first(&self) -> Option<&Entry> {
        self.front.front()
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Entry, ledger: &mut Ledger) {
        self.len += 1;
        if self.len <= CHUNK && self.len == self.front.len() + 1 {
            return self.front.push_back(entry);
        }
        if self.back.rest.is_empty() && self.back.series.absorb(&entry, ledger) {
            entry.discard();
        } else {
            self.back.rest.push(entry);
        }
        if self.back.len() == CHUNK {
            self.seal_back();
        }
    }

    /// The next chunk is likely to need the same room.
    #[cold]
    fn seal_back(&mut self) {
        let Chunk { series, rest } = &mut self.back;
        let next = Chunk { series: Series::with_capacity(series.len()), rest: Vec::with_capacity(rest.len()) };
        series.shrink_to_fit();
        rest.shrink_to_fit();
        let first_expiry = self.back.first_expiry();
        self.middle.push_back((Rc::new(std::mem::replace(&mut self.back, next)), first_expiry));
    }

    #[inline(always)]
    pub fn pop(&mut self, ledger: &mut Ledger) -> Option<Entry> {
        let entry = self.front.pop_front()?;
        self.len -= 1;
        self.keep_front_filled(ledger);
        Some(entry)
    }

    #[inline(always)]
    fn keep_front_filled(&mut self, ledger: &mut Ledger) {
        if self.front.is_empty() && self.len > 0 {
            self.extend_front(ledger);
        }
    }

    #[inline(never)]
    fn extend_front(&mut self, ledger: &mut Ledger) {
        let next =
            self.middle.pop_front().map_or_else(|| std::mem::take(&mut self.back), |it| Rc::unwrap_or_clone(it.0));
        next.series.restore(&mut self.front, ledger);
        self.front.extend(next.rest);
    }

    fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.middle.iter().map(|it| &*it.0).chain([&self.back])
    }

    /// Each copy with its message's number. Its `record` means nothing.
    pub fn iter<'a>(&'a self, ledger: &'a Ledger) -> impl Iterator<Item = (u64, Cow<'a, Entry>)> {
        let whole = |entry: &'a Entry| (ledger.number(entry.record), Cow::Borrowed(entry));
        let of_chunk = move |chunk: &'a Chunk| {
            chunk.series.iter().map(|(number, entry)| (number, Cow::Owned(entry))).chain(chunk.rest.iter().map(whole))
        };
        self.front.iter().map(whole).chain(self.chunks().flat_map(of_chunk))
    }

    fn chunk_expiries(&self) -> impl Iterator<Item = Time> {
        self.middle.iter().map(|it| it.1).chain([self.back.first_expiry()])
    }

    pub fn first_expiry(&self) -> Time {
        self.front.iter().map(|entry| entry.expires).chain(self.chunk_expiries()).fold(NEVER, Time::min)
    }

    /// Takes them from wherever they are, and leaves alone the chunks behind the last.
    pub fn take_expired(&mut self, now: Time, ledger: &mut Ledger) -> Vec<Entry> {
        let last = self.chunk_expiries().zip(1..).filter(|it| it.0 <= now).last();
        (0..last.map_or(0, |it| it.1)).for_each(|_| self.extend_front(ledger));
        let mut front = Vec::from(std::mem::take(&mut self.front));
        let expired: Vec<Entry> = front.extract_if(.., |entry| entry.expires <= now).collect();
        (self.front, self.len) = (front.into(), self.len - expired.len());
        self.keep_front_filled(ledger);
        expired
    }

    pub fn records_put_away(&self) -> impl Iterator<Item = &Record> {
        self.chunks().filter_map(|chunk| chunk.series.first_record())
    }

    pub fn snapshot_bytes(&self) -> usize {
        (self.front.len() + self.back.len()) * size_of::<Entry>() + self.middle.len() * size_of::<(usize, Time)>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::random::mix;

    /// What can be seen of a copy and its message.
    fn facts(entry: &Entry, ledger: &Ledger) -> String {
        let Entry { record, .. } = *entry;
        let message = (ledger.number(record), ledger.sent_at(record), ledger.last_fault(record));
        format!("{message:?} {:?}", Entry { record: RecordId::default(), ..entry.clone() })
    }

    #[test]
    fn copies_come_out_as_they_went_in_from_the_original_and_from_a_clone() {
        let payloads =
            [None, Some(Value::object([("id", Value::Int(1))])), Some(Value::text("a")), Some(Value::Int(2))];
        let (envelope, mut series) = (Rc::new(Envelope { tries: 3, ..Envelope::default() }), 0);
        for seed in 0..20 {
            let (mut backlog, mut ledger, mut sent) = (Backlog::default(), Ledger::default(), Vec::new());
            let expiry = |nth: u64| nth + mix(nth, seed) % 600;
            for nth in 0..2000 {
                let spell = |what: u64, length: u64| mix(seed * 8 + what, (nth + seed * 50) / length);
                let record = ledger.open(nth * nth, true);
                ledger.met_fault(record, FaultId(spell(0, 1300) as u32 % 2));
                if spell(1, 600) % 4 == 0 {
                    ledger.hold(record, 0);
                }
                let entry = Entry {
                    payload: payloads[spell(2, 700) as usize % payloads.len()].clone(),
                    envelope: (spell(3, 500) % 2 == 0).then(|| envelope.clone()),
                    deliveries: spell(4, 900) as u32 % 2,
                    copy: ((spell(5, 1100) % 2) << 40) + nth,
                    expires: expiry(nth),
                    record,
                };
                sent.push(facts(&entry, &ledger));
                backlog.push(entry, &mut ledger);
            }
            series += backlog.records_put_away().count();
            assert!(backlog.iter(&ledger).map(|(message, _)| message).eq(1..=2000));
            for (mut backlog, mut ledger, now) in [(backlog.clone(), ledger.clone(), seed * 140), (backlog, ledger, 0)]
            {
                let (expired, kept): (Vec<u64>, Vec<u64>) = (0..2000).partition(|&nth| expiry(nth) <= now);
                let mut found = backlog.take_expired(now, &mut ledger);
                assert_eq!(backlog.first_expiry(), kept.iter().map(|&nth| expiry(nth)).fold(NEVER, Time::min));
                found.extend(std::iter::from_fn(|| backlog.pop(&mut ledger)));
                let expected = expired.iter().chain(&kept).map(|&nth| sent[nth as usize].clone());
                assert!(found.iter().map(|entry| facts(entry, &ledger)).eq(expected), "seed {seed}");
            }
        }
        assert!(series > 50, "{series}");
    }
}
