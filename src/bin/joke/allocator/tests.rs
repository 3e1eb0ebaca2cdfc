//! These go through `Vec`, since the tests of the command run on its allocator.

use std::sync::mpsc;

/// A block in which every byte is the same, so that an overlap with another shows.
struct Block {
    bytes: Vec<u8>,
    mark: u8,
}

impl Block {
    fn new(random: &mut fastrand::Rng) -> Self {
        // `vec!` asks for zeroed memory only if the mark is zero.
        let mark = if random.bool() { 0 } else { random.u8(1..) };
        Self { bytes: vec![mark; random_size(random)], mark }
    }

    fn resize(&mut self, size: usize) {
        self.bytes.resize(size, self.mark);
        self.bytes.shrink_to_fit();
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        assert!(self.bytes.iter().all(|&byte| byte == self.mark), "a block was overwritten");
    }
}

/// Mostly a slab's, and sometimes just past the largest of those.
fn random_size(random: &mut fastrand::Rng) -> usize {
    random.usize(1..320)
}

/// Makes, resizes and drops blocks at random, and gives those that are left.
fn churn(seed: u64, mut blocks: Vec<Block>) -> Vec<Block> {
    let mut random = fastrand::Rng::with_seed(seed);
    for _ in 0..10_000 {
        let place = random.choice(0..blocks.len());
        match (random.u8(..8), place) {
            (0..3, Some(place)) => drop(blocks.swap_remove(place)),
            (3, Some(place)) => blocks[place].resize(random_size(&mut random)),
            _ => blocks.push(Block::new(&mut random)),
        }
    }
    blocks
}

#[test]
fn blocks_outlive_the_threads_that_made_them() {
    let mut blocks = Vec::new();
    for seed in 0..8 {
        blocks = std::thread::spawn(move || churn(seed, blocks)).join().unwrap();
    }
    assert!(blocks.len() > 1000);
}

#[test]
fn threads_free_one_anothers_blocks_while_they_allocate() {
    let (sender, receiver) = mpsc::sync_channel(1);
    std::thread::scope(|scope| {
        for first_seed in [100, 200, 300] {
            let sender = sender.clone();
            scope.spawn(move || {
                for seed in first_seed..first_seed + 5 {
                    sender.send(churn(seed, Vec::new())).unwrap();
                }
            });
        }
        drop(sender);
        let left = receiver.iter().zip(0..).map(|(blocks, seed)| churn(seed, blocks).len());
        assert!(left.sum::<usize>() > 15_000);
    });
}

#[test]
fn blocks_that_another_thread_has_freed_are_used_again() {
    let mut pages = std::collections::HashSet::new();
    for _ in 0..50 {
        let blocks: Vec<_> = (0..10_000).map(|_| Box::new([0_u8; 48])).collect();
        pages.extend(blocks.iter().map(|block| block.as_ptr().addr() / super::region::PAGE_BYTES));
        std::thread::spawn(move || drop(blocks)).join().unwrap();
    }
    // One round takes about 120 pages, so all of them would take 6,000 if none came back.
    assert!(pages.len() < 2000, "{} pages", pages.len());
}
