package jsontext

import "github.com/tidwall/gjson"

// KeepUnknown returns changed with the members of stored that its writer did not
// understand, at any depth, so that an older release does not erase a newer one's.
// understood is stored as that writer decodes and encodes it.
func KeepUnknown(stored, understood, changed string) string {
	if stored == understood {
		return changed
	}
	return keepUnknown(gjson.Parse(stored), gjson.Parse(understood), gjson.Parse(changed))
}

func keepUnknown(stored, understood, changed gjson.Result) string {
	if stored.Exists() && understood.Raw == changed.Raw {
		return stored.Raw
	}
	if !stored.IsObject() || !changed.IsObject() {
		return changed.Raw
	}
	was, known, now := stored.Map(), understood.Map(), changed.Map()
	merged := Object()
	for key, value := range changed.ForEach {
		merged = merged.Raw(key.Str, keepUnknown(was[key.Str], known[key.Str], value))
	}
	for key, value := range stored.ForEach {
		if !known[key.Str].Exists() && !now[key.Str].Exists() {
			merged = merged.Raw(key.Str, value.Raw)
		}
	}
	return merged.End()
}
