// Package progress lets a command watch the downloads that members make on its behalf.
package progress
