package xpath

// Expression is a compiled XPath. It is safe for concurrent use.
type Expression struct {
	text  string
	root  *expression
	names []string
}

// Compile parses an expression. Namespaces maps its prefixes to IRIs; if it is nil, they are the document's own.
func Compile(text string, namespaces map[string]string) (compiled *Expression, err error) {
	defer catch(&err)
	p := parser{text: text, namespaces: namespaces}
	root := p.expression()
	if p.skipSpace() != "" {
		p.expected("an operator or the end")
	}
	return &Expression{text, root, p.names}, nil
}

// String returns the expression as it was written.
func (e *Expression) String() string { return e.text }

// Names returns the names that the expression tests for, in the spelling of [Document.Names].
func (e *Expression) Names() []string { return e.names }

// Evaluate returns a []Node that must not be changed, a string, a float64 or a bool.
func (e *Expression) Evaluate(d *Document, context Node) (value any, err error) {
	defer catch(&err)
	return e.root.evaluate(focus{d, context, 1, 1}), nil
}

// fault carries an error out of the recursion of parsing or evaluation.
type fault struct{ error }

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case fault:
		*err = cause.error
	default:
		panic(cause)
	}
}
