package fetch

import (
	"fmt"
	"mime"
	"path"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/file"
	"github.com/fedquery/fedquery/members/webapi"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// numbered returns "" for the only one. Zeros keep the others in order.
func numbered(index, total int) string {
	if total == 1 {
		return ""
	}
	return fmt.Sprintf("-%0*d", len(strconv.Itoa(total)), index+1)
}

// In puts the name's number before the extension of a path.
func (n Name) In(name string) string {
	unpacked, _ := sources.Unpacked(name)
	stem := len(unpacked) - len(path.Ext(unpacked))
	return name[:stem] + n.Number + name[stem:]
}

// namesOf numbers the files whose names would collide, even where letter case does not count.
func namesOf(files []*file.File) []Name {
	uses := map[string]int{}
	for _, f := range files {
		uses[strings.ToLower(f.Name)]++
	}
	names := make([]Name, len(files))
	for i, f := range files {
		names[i] = Name{Own: f.Name, Several: len(files) > 1}
		if uses[strings.ToLower(f.Name)] == 1 {
			continue
		}
		for number := 1; uses[strings.ToLower(names[i].In(f.Name))] > 0; number++ {
			names[i].Number = "-" + strconv.Itoa(number)
		}
		uses[strings.ToLower(names[i].In(f.Name))]++
	}
	return names
}

// replyName adds the extension of the reply's type to a name that has none.
func replyName(reply *webapi.Reply) string {
	name := access.FileName(reply.Header, reply.URL.Path)
	if path.Ext(name) != "" {
		return name
	}
	mediaType, _, _ := mime.ParseMediaType(reply.Header.Get("Content-Type")) // without it there is no extension
	// The system's table has several extensions for each of these, in no useful order.
	for _, usual := range [...][2]string{
		{"ld+json", ".jsonld"}, {"json", ".json"}, {"xml", ".xml"}, {"csv", ".csv"}, {"turtle", ".ttl"}, {"html", ".html"},
		{"plain", ".txt"}, {"jpeg", ".jpg"}, {"octet-stream", ""},
	} {
		if strings.HasSuffix(mediaType, usual[0]) {
			return name + usual[1]
		}
	}
	if extensions, _ := mime.ExtensionsByType(mediaType); len(extensions) > 0 {
		return name + extensions[0]
	}
	return name
}
