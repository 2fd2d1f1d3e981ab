package release

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
)

// Registry serves packed packages on loopback, so that npm chooses a platform's
// package as it would for a user.
type Registry struct {
	*httptest.Server
	Launcher string // the name of the package that has the command
}

// Serve starts a Registry of the .tgz files in a folder, which are of one release.
func Serve(folder string) (*Registry, error) {
	files, err := filepath.Glob(filepath.Join(folder, "*.tgz"))
	if err != nil {
		return nil, err
	}
	r := &Registry{}
	mux := http.NewServeMux()
	for _, file := range files {
		m, err := readManifest(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if len(m.Bin) > 0 {
			r.Launcher = m.Name
		}
		tarball := "/-/" + filepath.Base(file)
		mux.HandleFunc(tarball, func(w http.ResponseWriter, req *http.Request) { http.ServeFile(w, req, file) })
		mux.HandleFunc("/"+strings.Replace(m.Name, "/", "%2f", 1), func(w http.ResponseWriter, req *http.Request) {
			listed := listedVersion{manifest: m, Dist: map[string]string{"tarball": "http://" + req.Host + tarball}}
			_ = json.NewEncoder(w).Encode(map[string]any{ // npm reports a broken reply
				"name":      m.Name,
				"dist-tags": map[string]string{"latest": m.Version},
				"versions":  map[string]listedVersion{m.Version: listed},
			})
		})
	}
	r.Server = httptest.NewServer(mux)
	return r, nil
}

// Env returns the variables with which npm asks this registry, and no other.
func (r *Registry) Env() []string {
	return []string{"npm_config_registry=" + r.URL, "npm_config_audit=false", "npm_config_fund=false", "npm_config_update_notifier=false"}
}

type listedVersion struct {
	manifest
	Dist map[string]string `json:"dist"`
}

func readManifest(path string) (m manifest, err error) {
	file, err := os.Open(path)
	if err != nil {
		return m, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return m, err
	}
	archive := tar.NewReader(unzipped)
	for {
		header, err := archive.Next()
		if err != nil {
			return m, err
		}
		if header.Name == "package/package.json" {
			err := json.NewDecoder(archive).Decode(&m)
			return m, err
		}
	}
}
