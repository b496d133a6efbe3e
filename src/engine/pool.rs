//! Numbered slots whose clones share what has not changed, so that a snapshot of many is cheap.

use super::Time;
use super::ids::unknown_id;
use super::slab::Slab;
use std::hint::cold_path;
use std::ops::Range;
use std::rc::Rc;

const CHUNK: usize = 128;
/// So many slots are a pool's own: if it is cloned often, and if it is not.
const FEW_OWN: usize = 1 << 7;
const MANY_OWN: usize = 1 << 14;
/// The number of the first slot in a chunk.
const SHARED: u32 = 1 << 31;

/// A number and a time: all that sets apart the items of a deep backlog.
pub type Stamp = (u64, Time);

pub trait Stamped: Clone + Default {
    fn stamp(&self) -> Stamp;
    /// Whether the two differ in nothing but their stamps.
    fn is_like(&self, other: &Self) -> bool;
    fn with_stamp(&self, stamp: Stamp) -> Self;
}

#[derive(Clone, Debug)]
enum Chunk<T> {
    Full(Box<[T]>),
    /// Items that are like the first, but for numbers that count on from its, and for their times.
    Packed(T, Box<[Time]>),
}

impl<T: Stamped> Chunk<T> {
    fn blank() -> Rc<Self> {
        Rc::new(Self::Full((0..CHUNK).map(|_| T::default()).collect()))
    }

    /// A blank one in the memory of this, which is still in the processor's cache, unless a clone has it too.
    fn blanked(mut chunk: Rc<Self>) -> Option<Rc<Self>> {
        let Self::Full(items) = Rc::get_mut(&mut chunk)? else { return None };
        items.fill_with(T::default);
        Some(chunk)
    }

    fn packed(&self) -> Option<Self> {
        let Self::Full(items) = self else { return None };
        let (first, number) = (&items[0], items[0].stamp().0);
        let is_alike = |(item, number): (&T, u64)| item.stamp().0 == number && item.is_like(first);
        let times = || items.iter().map(|item| item.stamp().1).collect();
        items.iter().zip(number..).all(is_alike).then(|| Self::Packed(first.clone(), times()))
    }

    #[cold]
    fn unpack(&mut self) {
        if let Self::Packed(first, times) = self {
            let number = first.stamp().0;
            let item = |(index, &time): (usize, &Time)| first.with_stamp((number + index as u64, time));
            *self = Self::Full(times.iter().enumerate().map(item).collect());
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Pool<T> {
    /// Slots that a clone copies, and that are reached in one step. Most runs need no more.
    own: Slab<T>,
    shared: Vec<Rc<Chunk<T>>>,
    /// Of the shared chunks.
    free: Vec<u32>,
    /// The unused end of the chunk that was taken last.
    fresh: Range<u32>,
    /// The two chunks that were taken last, the earlier first. Their items may still be on their way to a queue.
    latest: [Option<usize>; 2],
    /// The shared chunks with no slot in use, whose slots are not in `free`.
    vacant: Vec<usize>,
    /// How long `free` was after it was last tidied.
    tidied: usize,
}

#[inline(always)]
fn chunk_of(slot: u32) -> usize {
    (slot - SHARED) as usize / CHUNK
}

impl<T: Stamped> Pool<T> {
    /// An item, or one that differs from it only in its stamp.
    #[inline(always)]
    pub fn get_like(&self, slot: u32) -> &T {
        self.own.get(slot).unwrap_or_else(|| self.shared_like(slot))
    }

    #[inline(always)]
    pub fn stamp(&self, slot: u32) -> Stamp {
        let Some(item) = self.own.get(slot) else {
            cold_path();
            return self.shared_stamp(slot);
        };
        item.stamp()
    }

    #[inline(never)]
    fn shared_like(&self, slot: u32) -> &T {
        match &*self.shared[chunk_of(slot)] {
            Chunk::Full(items) => &items[slot as usize % CHUNK],
            Chunk::Packed(first, _) => first,
        }
    }

    #[inline(never)]
    fn shared_stamp(&self, slot: u32) -> Stamp {
        let index = slot as usize % CHUNK;
        match &*self.shared[chunk_of(slot)] {
            Chunk::Full(items) => items[index].stamp(),
            Chunk::Packed(first, times) => (first.stamp().0 + index as u64, times[index]),
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, slot: u32) -> &mut T {
        self.own.get_mut(slot).unwrap_or_else(|| {
            cold_path();
            Self::shared_mut(&mut self.shared, slot)
        })
    }

    #[inline(never)]
    fn shared_mut(shared: &mut [Rc<Chunk<T>>], slot: u32) -> &mut T {
        let chunk = &mut shared[chunk_of(slot)];
        if !matches!(Rc::get_mut(chunk), Some(Chunk::Full(_))) {
            return Self::claim(chunk, slot);
        }
        let Some(Chunk::Full(items)) = Rc::get_mut(chunk) else { unknown_id() };
        &mut items[slot as usize % CHUNK]
    }

    #[cold]
    #[inline(never)]
    fn claim(chunk: &mut Rc<Chunk<T>>, slot: u32) -> &mut T {
        let chunk = Rc::make_mut(chunk);
        chunk.unpack();
        let Chunk::Full(items) = chunk else { unreachable!("it has just been unpacked") };
        &mut items[slot as usize % CHUNK]
    }

    /// A free slot, which may still hold what it last did. `busy` is about how many slots are in short-term use.
    #[inline(always)]
    pub fn take(&mut self, is_cloned_often: bool, busy: u64) -> (u32, &mut T) {
        if self.own.is_full() {
            cold_path();
            let slot = self.take_elsewhere(is_cloned_often, busy);
            return (slot, self.get_mut(slot));
        }
        self.own.take().unwrap_or_else(|| unknown_id())
    }

    #[inline(always)]
    pub fn give_back(&mut self, slot: u32) {
        if self.own.give_back(slot).is_none() {
            cold_path();
            self.give_back_shared(slot);
        }
    }

    #[inline(never)]
    fn give_back_shared(&mut self, slot: u32) {
        self.free.push(slot);
        if self.free.len() >= 2 * self.tidied + 8 * CHUNK {
            self.tidy();
        }
    }

    #[inline(never)]
    fn take_elsewhere(&mut self, is_cloned_often: bool, busy: u64) -> u32 {
        if self.own.iter().len() < if is_cloned_often { FEW_OWN } else { MANY_OWN } {
            cold_path();
            self.own.grow();
            return self.own.take().map_or(0, |found| found.0);
        }
        // Behind a deep backlog, reuse would scatter late arrivals over every chunk, and keep them all in use.
        let is_deep = busy > (self.free.len() + 8 * CHUNK) as u64;
        if let Some(slot) = self.free.pop_if(|_| !is_deep) {
            return slot;
        }
        self.fresh.next().unwrap_or_else(|| self.take_chunk())
    }

    /// Returns its first slot.
    #[cold]
    fn take_chunk(&mut self) -> u32 {
        let [settled, last] = self.latest;
        let packed = settled.and_then(|it| Some((it, self.shared[it].packed()?)));
        let spare = packed.map(|(settled, packed)| std::mem::replace(&mut self.shared[settled], Rc::new(packed)));
        let chunk = self.vacant.pop().unwrap_or_else(|| {
            self.shared.push(spare.and_then(Chunk::blanked).unwrap_or_else(Chunk::blank));
            self.shared.len() - 1
        });
        self.latest = [last, Some(chunk)];
        let first = SHARED + (chunk * CHUNK) as u32;
        self.fresh = first + 1..first + CHUNK as u32;
        first
    }

    /// Lets go of the chunks that a drained backlog has left empty, so that the next can be unpacked in their memory.
    #[cold]
    fn tidy(&mut self) {
        let (mut free, blank) = (std::mem::take(&mut self.free), Chunk::blank());
        free.sort_unstable();
        for slots in free.chunk_by(|one, other| chunk_of(*one) == chunk_of(*other)) {
            if slots.len() == CHUNK {
                let chunk = chunk_of(slots[0]);
                self.shared[chunk] = blank.clone();
                self.vacant.push(chunk);
            } else {
                self.free.extend(slots);
            }
        }
        self.tidied = self.free.len();
    }

    /// Free slots too, and of items that differ only in their stamps just the first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.own.iter().chain(self.shared.iter().flat_map(|chunk| match &**chunk {
            Chunk::Full(items) => &items[..],
            Chunk::Packed(first, _) => std::slice::from_ref(first),
        }))
    }

    /// What a clone would cost if it were cloned often, while its chunks are shared.
    pub fn snapshot_bytes(&self) -> usize {
        self.own.bytes().min(FEW_OWN * size_of::<T>())
            + size_of_val(&*self.shared)
            + size_of_val(&*self.free)
            + size_of_val(&*self.vacant)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Debug, Default, PartialEq)]
    struct Item(Stamp, u8);

    impl Stamped for Item {
        fn stamp(&self) -> Stamp {
            self.0
        }

        fn is_like(&self, other: &Self) -> bool {
            self.1 == other.1
        }

        fn with_stamp(&self, stamp: Stamp) -> Self {
            Self(stamp, self.1)
        }
    }

    #[test]
    fn a_backlog_is_packed_and_reads_the_same_while_a_clone_changes() {
        let item = |number: u64| Item((number, number * number), u8::from(number == 3000));
        let mut pool = Pool::<Item>::default();
        let fill = |number| {
            let (slot, place) = pool.take(true, number);
            *place = item(number);
            slot
        };
        let slots: Vec<u32> = (0..10_000).map(fill).collect();
        assert!(pool.iter().count() < 1000);
        let mut changed = pool.clone();
        slots.iter().step_by(500).for_each(|&slot| changed.get_mut(slot).1 = 7);
        for (number, &slot) in (0..).zip(&slots) {
            let read = |pool: &Pool<Item>| Item(pool.stamp(slot), pool.get_like(slot).1);
            assert_eq!(read(&pool), item(number));
            assert_eq!(read(&changed), if number % 500 == 0 { Item(item(number).0, 7) } else { item(number) });
        }
    }
}
