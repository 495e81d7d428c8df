//! Counts what each thread has allocated, since Rhai limits single values but not their sum.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static BALANCE: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

/// The bytes and the blocks that this thread has allocated, less those it has freed. Only differences mean anything.
pub fn balance() -> (isize, isize) {
    BALANCE.get()
}

fn count(bytes: isize, blocks: isize) {
    let before = BALANCE.get();
    BALANCE.set((before.0.wrapping_add(bytes), before.1.wrapping_add(blocks)));
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to `System` unchanged, and the counter neither allocates nor has a destructor.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize, 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize, 1);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize, 0);
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize), -1);
        unsafe { System.dealloc(pointer, layout) }
    }
}
