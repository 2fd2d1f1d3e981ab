package gotest

import (
	"reflect"
	"testing"
)

func TestReadKeepsOnlyWhatDidNotPass(t *testing.T) {
	got := Read([]byte(`go test -json ./...
{"ImportPath":"broken","Action":"build-output","Output":"undefined: x\n"}
{"Action":"output","Package":"p","Test":"Good","Output":"fine\n"}
{"Action":"output","Package":"p","Test":"Bad","Output":"wrong\n"}
{"Action":"pass","Package":"p","Test":"Good"}
{"Action":"fail","Package":"p","Test":"Bad"}
{"Action":"skip","Package":"p","Test":"Shy/case"}
{"Action":"fail","Package":"p"}
{"Action":"output","Package":"empty","Output":"no test files\n"}
{"Action":"skip","Package":"empty"}
`))
	want := Report{[]string{"p.Good"}, []string{"p.Bad"}, []string{"p.Shy/case"}, "undefined: x\nwrong\n"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
