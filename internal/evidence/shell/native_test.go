package shell

import "testing"

func TestGitBashPathsNameADriveOnlyOnWindows(t *testing.T) {
	for path, want := range map[string]string{
		"/c/Users/a b/shop": "C:/Users/a b/shop", "/D": "D:/", "/cygdrive/c/shop": "C:/shop",
		"/tmp/x": "/tmp/x", "/1/x": "/1/x", "//c/share": "//c/share", "/": "/", `C:\shop`: `C:\shop`,
	} {
		if got := nativePath("windows", path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
		if got := nativePath("darwin", path); got != path {
			t.Errorf("on macOS, %s is %s", path, got)
		}
	}
}
