package lexical

import "strings"

// IsBucket reports whether a name can be that of an S3 bucket. Old buckets have capitals and underscores.
func IsBucket(name string) bool {
	return strings.Trim(name, ".") != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._-") == ""
}
