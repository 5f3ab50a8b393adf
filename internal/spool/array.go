package spool

import (
	"os"
	"runtime"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// maxHeapBytes is the size of the largest Array on the heap. Tests lower it.
var maxHeapBytes = 4 << 20

// Array is a slice that moves to a mapped temporary file once it is large. The operating system then keeps as much of
// it in memory as there is room for. Where no file can be written, it stays on the heap. T must hold no pointer.
//
// The file goes when the Array is freed or collected, and Items alone does not keep it: whoever reads Items must
// keep the Array reachable until then, as with runtime.KeepAlive. The zero Array is empty.
type Array[T any] struct {
	// Items may be appended to within the room that Grow has made.
	Items   []T
	mapping *mapping
}

// NewArray returns an Array of so many zero items.
func NewArray[T any](length int) (a Array[T]) {
	a.Grow(length)
	a.Items = a.Items[:length]
	return a
}

// Grow makes room for more items. Slices of Items from before must no longer be used.
func (a *Array[T]) Grow(more int) {
	if more > cap(a.Items)-len(a.Items) {
		a.move(len(a.Items) + more)
	}
}

func (a *Array[T]) move(needed int) {
	size := int(unsafe.Sizeof(*new(T)))
	capacity := max(needed, 2*cap(a.Items))
	if capacity*size > maxHeapBytes {
		capacity = max(needed, cap(a.Items)+max(cap(a.Items)/4, maxHeapBytes/size))
		if a.moveToFile(capacity, size) {
			return
		}
	}
	items := append(make([]T, 0, capacity), a.Items...)
	a.Free()
	a.Items = items
}

func (a *Array[T]) moveToFile(capacity, size int) bool {
	m := a.mapping
	if m == nil {
		file, err := newTempFile("fedquery-array-")
		if err != nil {
			return false
		}
		m = &mapping{file: file}
		runtime.SetFinalizer(m, (*mapping).free)
	}
	if m.extend(capacity*size) != nil {
		if m != a.mapping {
			m.free()
		}
		return false
	}
	items := unsafe.Slice((*T)(unsafe.Pointer(&m.region[0])), capacity)[:len(a.Items)]
	if m != a.mapping {
		copy(items, a.Items)
	}
	a.Items, a.mapping = items, m
	return true
}

// Append adds an item.
func (a *Array[T]) Append(item T) {
	a.Grow(1)
	a.Items = append(a.Items, item)
}

// Bytes returns the size of the items.
func (a *Array[T]) Bytes() int64 { return int64(len(a.Items)) * int64(unsafe.Sizeof(*new(T))) }

// Seal says that the Array will grow no more, so that it needs no open file.
func (a *Array[T]) Seal() {
	if a.mapping != nil {
		_ = a.mapping.file.Close() // The region outlasts it.
	}
}

// Free empties the Array, and gives its file back at once.
func (a *Array[T]) Free() {
	if a.mapping != nil {
		a.mapping.free()
	}
	*a = Array[T]{}
}

type mapping struct {
	file   *os.File
	region mmap.MMap
}

// extend leaves the region as it is if it fails.
func (m *mapping) extend(size int) error {
	// A file with holes would do until the disk is full. Then a store to memory would end the process.
	zeros := make([]byte, 64<<10)
	for at := len(m.region); at < size; at += len(zeros) {
		if _, err := m.file.WriteAt(zeros[:min(len(zeros), size-at)], int64(at)); err != nil {
			return err
		}
	}
	region, err := mmap.MapRegion(m.file, size, mmap.RDWR, 0, 0)
	if err == nil {
		m.unmap()
		m.region = region
	}
	return err
}

func (m *mapping) unmap() {
	if m.region != nil {
		_ = m.region.Unmap() // Nothing more will be read from it.
	}
}

func (m *mapping) free() {
	runtime.SetFinalizer(m, nil)
	m.unmap()
	_ = m.file.Close()
}
