package com.esproc.jdbc;

import esplanade.jdbc.EsplanadeDriver;

/** The driver under the class name that applications written for esProc load. */
public final class InternalDriver extends EsplanadeDriver {}
