package storage

import "context"

// mux sends each call to the store that its path is on.
type mux struct {
	mounted  Store
	byDriver map[*Driver]Store
}

// New returns the Store of every kind of path that has a driver.
func New(settings Settings) Store {
	m := mux{byDriver: map[*Driver]Store{}}
	for _, driver := range drivers {
		m.byDriver[driver] = driver.New(settings)
		if driver.Schemes[0] == fileScheme {
			m.mounted = m.byDriver[driver]
		}
	}
	return m
}

func (m mux) storeOf(path string) Store {
	if driver := driverOfURL(path); driver != nil {
		return m.byDriver[driver]
	}
	return m.mounted
}

func (m mux) List(ctx context.Context, dir string, options ListOptions) ([]Entry, error) {
	return m.storeOf(dir).List(ctx, dir, options)
}

func (m mux) Stat(ctx context.Context, path string) (Entry, error) {
	return m.storeOf(path).Stat(ctx, path)
}

func (m mux) Open(ctx context.Context, path string, want Identity) (File, error) {
	return m.storeOf(path).Open(ctx, path, want)
}

func (m mux) ReadFile(ctx context.Context, path string) ([]byte, string, error) {
	return m.storeOf(path).ReadFile(ctx, path)
}

func (m mux) Map(path string) ([]byte, func() error, error) { return m.storeOf(path).Map(path) }

func (m mux) WriteFile(ctx context.Context, path string, data []byte) error {
	return m.storeOf(path).WriteFile(ctx, path, data)
}

func (m mux) Lock(ctx context.Context, dir string) (func(), error) {
	return m.storeOf(dir).Lock(ctx, dir)
}

func (m mux) Swap(ctx context.Context, path string, data []byte, version string) error {
	return m.storeOf(path).Swap(ctx, path, data, version)
}

func (m mux) Remove(ctx context.Context, path string) error { return m.storeOf(path).Remove(ctx, path) }
