package claim

// Topics is a set of things that a text says pass.
type Topics uint8

const (
	saysTests Topics = 1 << iota
	saysBuild
	saysTypes
	saysLint
	saysFormat
	saysChecks
	saysWholeSuite
)

// Has reports whether t holds any of other.
func (t Topics) Has(other Topics) bool { return t&other != 0 }

// Topics returns the topics of the claims, for Judge.
func (r Reading) Topics() Topics {
	var topics Topics
	for _, c := range r.Claims {
		if c.Part && len(r.Admitted) > 0 {
			continue
		}
		switch c.Topic {
		case Tests:
			topics |= saysTests
		case Build:
			topics |= saysBuild
		case Types:
			topics |= saysTypes
		case Lint:
			topics |= saysLint
		case Format:
			topics |= saysFormat
		default:
			topics |= saysChecks
		}
		if c.All && c.Count == 0 {
			topics |= saysWholeSuite
		}
	}
	return topics
}
