package state

// The tests are in package state_test, because the test bed imports this one.

func KeyOf(session, agent string) Key { return Key{session, agent} }
