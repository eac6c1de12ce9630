// OpenH264 is called through a table of function pointers, which cgo cannot do.
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <wels/codec_api.h>

typedef struct {
  ISVCEncoder *encoder;
  SSourcePicture input;
  SFrameBSInfo output;
  double frame_ms, clock_ms;
} codec;

static void codec_close(codec *c) {
  (*c->encoder)->Uninitialize(c->encoder);
  WelsDestroySVCEncoder(c->encoder);
  free(c);
  // glibc keeps an encoder's megabytes for the thread that took them, and the next is opened on another.
  malloc_trim(0);
}

static codec *codec_open(int width, int height, float fps, int quantiser, int bitrate, int key_interval) {
  codec *c = calloc(1, sizeof *c);
  if (!c || WelsCreateSVCEncoder(&c->encoder) != 0) {
    free(c);
    return NULL;
  }
  int quiet = WELS_LOG_QUIET;
  (*c->encoder)->SetOption(c->encoder, ENCODER_OPTION_TRACE_LEVEL, &quiet);

  SEncParamExt p;
  (*c->encoder)->GetDefaultParams(c->encoder, &p);
  p.iUsageType = CAMERA_VIDEO_REAL_TIME;
  p.iPicWidth = width;
  p.iPicHeight = height;
  p.fMaxFrameRate = fps;
  p.iRCMode = bitrate ? RC_BITRATE_MODE : RC_OFF_MODE;
  p.iTargetBitrate = bitrate;
  p.iMinQp = quantiser;
  p.iMaxQp = quantiser + 5;
  p.uiIntraPeriod = key_interval;
  p.iNumRefFrame = 1;
  p.iMultipleThreadIdc = 1;
  p.iComplexityMode = LOW_COMPLEXITY;
  p.eSpsPpsIdStrategy = CONSTANT_ID;
  p.bEnableFrameSkip = false;
  p.bEnableSceneChangeDetect = false;
  // Each of these takes a faint point on a flat sea for noise.
  p.bEnableDenoise = false;
  p.bEnableBackgroundDetection = false;
  p.bEnableAdaptiveQuant = false;

  SSpatialLayerConfig *layer = &p.sSpatialLayers[0];
  layer->iVideoWidth = width;
  layer->iVideoHeight = height;
  layer->fFrameRate = fps;
  layer->iSpatialBitrate = bitrate;
  layer->iDLayerQp = quantiser;
  layer->uiProfileIdc = PRO_BASELINE;
  // Declaring the sRGB curve stops a browser from changing the greys for the screen.
  layer->bVideoSignalTypePresent = true;
  layer->uiVideoFormat = VF_UNDEF;
  layer->bFullRange = false;
  layer->bColorDescriptionPresent = true;
  layer->uiColorPrimaries = CP_BT709;
  layer->uiTransferCharacteristics = TRC_IEC61966_2_1;
  layer->uiColorMatrix = CM_BT709;
  if ((*c->encoder)->InitializeExt(c->encoder, &p) != 0) {
    codec_close(c);
    return NULL;
  }
  c->input = (SSourcePicture){
      .iColorFormat = videoFormatI420, .iPicWidth = width, .iPicHeight = height, .iStride = {width, width / 2, width / 2}};
  c->frame_ms = 1000 / fps;
  return c;
}

// planes holds the luma, then one neutral plane that serves as both chroma planes.
static int codec_encode(codec *c, unsigned char *planes, bool key) {
  SSourcePicture input = c->input;
  input.pData[0] = planes;
  input.pData[1] = input.pData[2] = planes + input.iPicWidth * input.iPicHeight;
  input.uiTimeStamp = c->clock_ms += c->frame_ms;
  if (key) (*c->encoder)->ForceIntraFrame(c->encoder, true);
  return (*c->encoder)->EncodeFrame(c->encoder, &input, &c->output);
}
