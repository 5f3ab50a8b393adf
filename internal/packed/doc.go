// Package packed holds terms as bytes. Millions of them then cost the garbage collector nothing, and can lie in a file.
package packed
