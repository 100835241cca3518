package profile

// ArgsID finds a slice's arguments, a JSON object, in the dataset's ArgsStore.
// Zero means none.
type ArgsID uint32

// StackArgument is the argument in which an operator may carry its Python call
// stack: a frame a line, nearest first.
const StackArgument = "Call stack"

// ArgsStore takes arguments off the reader's hands, so they never pile up in
// memory. It is safe for concurrent use and reports errors when it is closed.
type ArgsStore interface {
	// Reserve returns the first of count unused ids, never zero.
	Reserve(count int) ArgsID
	// Put stores consecutive ids from first. The one at position i is
	// text[ends[i-1]:ends[i]]. Both slices are reused after the call.
	Put(first ArgsID, text []byte, ends []uint32)
}

// Blocks are small enough to inflate on a click and large enough to compress well.
const (
	argsPerBlock   = 1024
	argsBlockBytes = 256 << 10
)

// ArgsWriter gathers one goroutine's arguments into blocks. Without a Store it
// keeps nothing.
type ArgsWriter struct {
	Store ArgsStore

	first ArgsID
	text  []byte
	ends  []uint32
}

// Add copies one JSON object and returns its id.
func (w *ArgsWriter) Add(object []byte) ArgsID {
	if w.Store == nil || len(object) <= len("{}") {
		return 0
	}
	if len(w.ends) == 0 {
		w.first = w.Store.Reserve(argsPerBlock)
	}
	id := w.first + ArgsID(len(w.ends))
	w.text = append(w.text, object...)
	w.ends = append(w.ends, uint32(len(w.text)))
	if len(w.ends) == argsPerBlock || len(w.text) >= argsBlockBytes {
		w.Flush()
	}
	return id
}

// Flush hands the last block to the store.
func (w *ArgsWriter) Flush() {
	if len(w.ends) > 0 {
		w.Store.Put(w.first, w.text, w.ends)
		w.text, w.ends = w.text[:0], w.ends[:0]
	}
}
