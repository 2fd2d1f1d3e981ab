//go:build !linux && !darwin && !windows

package process

import "errors"

func namespace() string { return "" }

func started(int) (string, error) { return "", errors.ErrUnsupported }
