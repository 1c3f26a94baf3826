package placeholder

// Escape keeps as it is whatever in a text would be read as a placeholder.
func Escape(text string) string {
	return marker.ReplaceAllStringFunc(text, func(found string) string { return opening + "!" + found[len(opening):] })
}
