// Package spelling turns numbers, dates, times and truth values, as people and databases write them, into XSD's
// lexical forms. It reads one value in one given way; which way a column is written in is for the caller to decide.
package spelling
