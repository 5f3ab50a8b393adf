package members

// As finds an optional ability, such as [Restricted] or io.Closer, in a member or in those that it decorates.
//
// A decorator that passes patterns and terms on unchanged has a method "Unwrap() Member", and so keeps every ability
// of the member inside it, future ones too. A decorator that translates them must not have that method: it
// implements each ability itself.
func As[T any](member Member) (ability T, ok bool) {
	for member != nil {
		if ability, ok = member.(T); ok {
			return ability, true
		}
		decorator, decorates := member.(interface{ Unwrap() Member })
		if !decorates {
			break
		}
		member = decorator.Unwrap()
	}
	return ability, false
}
