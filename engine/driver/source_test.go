package driver

import (
	"testing"
	"time"
)

func TestS3Options(t *testing.T) {
	config, err := ParseSource("s3://bucket/lake?s3_timeout=90s&no_sign_request=true")
	if err != nil || config.Warehouse != "s3://bucket/lake" || config.S3Timeout != 90*time.Second || !config.NoSignRequest {
		t.Errorf("got %+v, %v", config, err)
	}
}

func TestFoldersAreTrustedOnlyOnRequest(t *testing.T) {
	for source, want := range map[string]bool{"lake": false, "lake?trust_folders=true": true, "lake?trust_folders=0": false} {
		config, err := ParseSource(source)
		if err != nil || config.TrustFolders != want {
			t.Errorf("%s: got %+v, %v", source, config, err)
		}
	}
}
