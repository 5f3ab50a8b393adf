package access

import (
	"mime"
	"net/http"
	"path"
	"strings"
	"unicode"
)

// FileName returns a reply's own name: that of its Content-Disposition, or else the last segment of the path that was
// asked for. It has no directory part and no control character, and is never empty or hidden.
func FileName(header http.Header, asked string) string {
	_, parameters, _ := mime.ParseMediaType(header.Get("Content-Disposition")) // without it there is no name
	for _, name := range []string{parameters["filename"], asked} {
		name = path.Base(strings.ReplaceAll(name, `\`, "/"))
		name = strings.TrimLeft(name, "./ ")
		if name != "" && !strings.ContainsFunc(name, unicode.IsControl) {
			return name
		}
	}
	return "reply"
}
