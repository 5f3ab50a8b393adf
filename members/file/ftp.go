package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"path"
	"slices"
	"strings"

	"github.com/jlaffaye/ftp"
)

// ftpOrigin is a location on an FTP server. Its path starts at the directory of the login, unless it starts with //.
type ftpOrigin struct {
	session
	member *Member
	place  location
	conn   *ftp.ServerConn
	root   string
}

func newFTP(m *Member, place location) *ftpOrigin {
	o := &ftpOrigin{member: m, place: place}
	o.client, o.connect, o.transient = m.client, o.login, func(err error) bool { return replyClass(err) == 4 }
	return o
}

// replyClass returns the first digit of a server's refusal: 4 for now, 5 for good. It is 0 for other errors.
func replyClass(err error) int {
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		return reply.Code / 100
	}
	return 0
}

func (o *ftpOrigin) login() error {
	credentials, err := o.member.credentialsFor(o.step, o.place)
	if err != nil {
		return err
	}
	remedy := "check the values of " + o.member.auth.UsernameEnv + " and " + o.member.auth.PasswordEnv
	if credentials.Username == "" {
		credentials.Username, credentials.Password = "anonymous", "fedquery@"
		remedy = "if it needs credentials, give it a td:hasSecurityConfiguration"
	}
	if o.conn, err = ftp.Dial(o.place.hostPort("21"), ftp.DialWithDialFunc(o.dial)); err != nil {
		return err
	}
	if err := o.conn.Login(credentials.Username, credentials.Password); err != nil {
		return fmt.Errorf("the login failed (%w); %s", err, remedy)
	}
	if o.root = strings.TrimPrefix(o.place.Path, "/"); !path.IsAbs(o.root) {
		home, err := o.conn.CurrentDir()
		o.root = path.Join(home, o.root)
		return err
	}
	return nil
}

// isDirectory asks in the one way that every server knows.
func (o *ftpOrigin) isDirectory(name string) (bool, error) {
	err := o.conn.ChangeDir(name)
	if replyClass(err) == 5 {
		return false, nil
	}
	return err == nil, err
}

func (o *ftpOrigin) stat(ctx context.Context) (e entry, err error) {
	err = o.do(ctx, "CWD "+o.place.Path, func() (_ int64, err error) {
		e.isDirectory, err = o.isDirectory(o.root)
		return 0, err
	})
	return e, err
}

func (o *ftpOrigin) entries(ctx context.Context, directory string) (entries []entry, err error) {
	err = o.do(ctx, "LIST "+path.Join(o.place.Path, directory), func() (_ int64, err error) {
		entries, err = o.listing(path.Join(o.root, directory))
		return 0, err
	})
	return entries, err
}

// listing takes the names from NLST. LIST tells their kinds, but has no fixed format, and the library drops in
// silence the lines that it cannot read.
func (o *ftpOrigin) listing(directory string) (entries []entry, err error) {
	if err := o.conn.ChangeDir(directory); err != nil {
		return nil, err
	}
	described, err := o.conn.List("")
	if err != nil {
		return nil, err
	}
	kinds := map[string]ftp.EntryType{}
	for _, item := range described {
		kinds[item.Name] = item.Type
	}
	names, err := o.conn.NameList("")
	// Some servers refuse to list an empty directory, and some leave directories out.
	if err != nil && (replyClass(err) == 0 || slices.ContainsFunc(described, func(e *ftp.Entry) bool { return e.Type == ftp.EntryTypeFile })) {
		return nil, err
	}
	for _, item := range described {
		names = append(names, item.Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		kind, known := kinds[name]
		e := entry{name: name, isDirectory: kind == ftp.EntryTypeFolder, link: kind == ftp.EntryTypeLink}
		if (!known || e.link) && !isHidden(name) {
			if e.isDirectory, err = o.isDirectory(path.Join(directory, name)); err != nil {
				return nil, err
			}
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// measure returns a size of -1 if the server does not tell it.
func (o *ftpOrigin) measure(f *File) (size int64, version string) {
	name := path.Join(o.root, f.relative)
	size, err := o.conn.FileSize(name)
	if err != nil {
		return -1, ""
	}
	modified, err := o.conn.GetTime(name)
	if err != nil {
		return size, ""
	}
	return size, coarseVersion(size, modified)
}

func (o *ftpOrigin) version(ctx context.Context, f *File) (version string, err error) {
	err = o.do(ctx, "MDTM "+path.Join(o.place.Path, f.relative), func() (int64, error) {
		_, version = o.measure(f)
		return 0, nil
	})
	return version, err
}

func (o *ftpOrigin) download(ctx context.Context, f *File, known label, to *draft) (unchanged bool, err error) {
	err = o.do(ctx, "RETR "+path.Join(o.place.Path, f.relative), func() (int64, error) {
		size, version := o.measure(f)
		if unchanged = version != "" && version == known.Validator; unchanged {
			return 0, nil
		}
		data, err := o.conn.Retr(path.Join(o.root, f.relative))
		if replyClass(err) == 5 {
			return 0, fmt.Errorf("the server replied %w; check that the file is there and may be read", err)
		} else if err != nil {
			return 0, err
		}
		got, err := to.fill(label{Validator: version}, data)
		return got, errors.Join(err, data.Close(), checkSize(got, size))
	})
	return unchanged, err
}

func checkSize(got, size int64) error {
	if got < size {
		return fmt.Errorf("%w after %d of %d bytes", io.ErrUnexpectedEOF, got, size)
	}
	return nil
}
