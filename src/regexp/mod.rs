//! The regular expression parser and matcher. Nothing here touches the heap.
